"""Parsing, beside a plain two-process nlp.pipe script: python benchmarks/parse_speed.py TEXT

TEXT has one paragraph a line. Both sides start cold, use the same model, and write CoNLL-U with entities.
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
                for token in sentence:
                    head = 0 if token.head == token else token.head.i - sentence.start + 1
                    fields = (
                        token.i - sentence.start + 1,
                        token.text,
                        token.lemma_,
                        token.pos_,
                        token.tag_,
                        "_",
                        head,
                        token.dep_,
                        "_",
                    )
                    print(*fields, f"NER={token.ent_type_}" if token.ent_type_ else "_", sep="\t", file=file)
                print(file=file)


def events(folder, keep_entities):
    from degsem_core.config import Config
    from degsem_core.events.listing import Listing

    def spell(each):
        return each["lexeme"] if keep_entities or each["lexeme"][0].islower() else "NAME/N", each["role"], each["token"]

    listing = Listing(str(folder), Config())
    return Counter(tuple(map(spell, event["participants"])) for event in listing), listing.tally["tokens read"]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("text", type=Path)
    parser.add_argument("--plain-into", type=Path, help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    if arguments.plain_into:
        paragraphs = [line for line in arguments.text.read_text().splitlines() if line]
        with Pool(2) as pool:
            pool.starmap(
                parse_plainly, [(paragraphs[half::2], arguments.plain_into / f"{half}.conllu") for half in (0, 1)]
            )
        return
    with tempfile.TemporaryDirectory() as plain, tempfile.TemporaryDirectory() as ours:
        slow, _ = run_measured(
            ["env", "OMP_NUM_THREADS=1", sys.executable, __file__, arguments.text, "--plain-into", plain]
        )
        fast, _ = run_measured(
            [*DEGSEM, "build", arguments.text, "--out", ours, "--until", "parse", "--set", f"parser.model={MODEL}"]
        )
        rows = []
        for keep_entities in (False, True):
            (theirs, tokens), (found, _) = (
                events(folder, keep_entities) for folder in (plain, f"{ours}/parsed/*/conllu")
            )
            rows.append(f"{(theirs & found).total() / theirs.total():.1%}")
    header = ["tokens", "plain tokens/s", "degsem tokens/s", "ratio", "same events", "with the same entity classes"]
    print_table(header, [(f"{tokens:,}", round(tokens / slow), round(tokens / fast), f"{slow / fast:.2f}", *rows)])


if __name__ == "__main__":
    main()
