"""Raw text to CoNLL-U, and to a model, beside a plain two-process nlp.pipe script.

    python benchmarks/parse_speed.py CORPUS [--whole]

CORPUS is in any raw format. The script is given its paragraphs ready cleaned; degsem reads the corpus itself. Both
start cold, use the same model, and write CoNLL-U with entities. --whole goes on to a model with the default settings.
"""

import argparse
import sys
import tempfile
from collections import Counter
from multiprocessing import Pool
from pathlib import Path

from common import DEGSEM, print_table, run_measured

MODEL = "en_core_web_md"


def parse_plainly(paragraphs, path):
    import spacy

    with path.open("w") as file:
        for doc in spacy.load(MODEL).pipe(paragraphs):
            for sentence in doc.sents:
                for number, token in enumerate(sentence, 1):
                    head = 0 if token.head == token else token.head.i - sentence.start + 1
                    word = token.text, token.lemma_, token.pos_, token.tag_
                    entity = f"NER={token.ent_type_}" if token.ent_type_ else "_"
                    print(number, *word, "_", head, token.dep_, "_", entity, sep="\t", file=file)
                print(file=file)


def paragraphs_of(corpus):
    from degsem_core.config import Input, Source
    from degsem_core.corpus.discover import list_files
    from degsem_core.corpus.pieces import Piece
    from degsem_core.corpus.raw import prose, read_passages
    from degsem_core.corpus.sniff import identify

    files = map(identify, list_files(Source(path=str(corpus)), Input())[0])
    return [passage.text for file in files for passage in prose(read_passages(Piece(file)))]


def events(folder, keep_entities):
    from degsem_core.config import Config
    from degsem_core.events.listing import Listing

    def spell(each):
        return each["lexeme"] if keep_entities or each["lexeme"][0].islower() else "NAME/N", each["role"], each["token"]

    listing = Listing(str(folder), Config())
    return Counter(tuple(map(spell, event["participants"])) for event in listing), listing.tally["tokens read"]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--whole", action="store_true")
    parser.add_argument("--plain-into", type=Path, help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    if arguments.plain_into:
        paragraphs = arguments.corpus.read_text().split("\n")
        with Pool(2) as pool:
            pool.starmap(
                parse_plainly, [(paragraphs[half::2], arguments.plain_into / f"{half}.conllu") for half in (0, 1)]
            )
        return
    with tempfile.TemporaryDirectory() as scratch:
        text, plain, ours = (Path(scratch, name) for name in ("text", "plain", "ours"))
        text.write_text("\n".join(paragraphs_of(arguments.corpus)))
        plain.mkdir()
        slow = run_measured(["env", "OMP_NUM_THREADS=1", sys.executable, __file__, text, "--plain-into", plain]).seconds
        build = [*DEGSEM, "build", arguments.corpus, "--set", f"parser.model={MODEL}", "--out"]
        fast = run_measured([*build, ours, "--until", "parse"]).seconds
        same = []
        for keep_entities in (False, True):
            (theirs, tokens), (found, _) = (events(each, keep_entities) for each in (plain, ours / "parsed/*/conllu"))
            same.append(f"{(theirs & found).total() / theirs.total():.2%}")
        whole = round(run_measured([*build, Path(scratch, "whole")]).seconds) if arguments.whole else "-"
    header = ["tokens", "plain s", "degsem s", "ratio", "same events", "with entity classes", "to a model, s"]
    print_table(header, [(f"{tokens:,}", round(slow), round(fast), f"{slow / fast:.2f}", *same, whole)])


if __name__ == "__main__":
    main()
