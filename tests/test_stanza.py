"""The real Stanza library, on tiny models that are trained here from EWT. DEGSEM_STANZA keeps them between runs."""

import gzip
import json
import os
from pathlib import Path

import pytest

import degsem
from corpora import SHARED, needs_shared
from degsem import DegsemError
from degsem_core import parsers
from degsem_core.config import Parser
from degsem_core.corpus.passages import Passage

pytestmark = [pytest.mark.slow, pytest.mark.external, needs_shared]
PROCESSORS = ("tokenize", "pos", "lemma", "depparse", "ner")


def write_training_data(folder):
    """Sentences without multi-word tokens. EWT has no entities, so every proper noun is labelled a person."""
    blocks = (
        gzip.decompress((SHARED / "treebank/en_ewt-ud-train.conllu.gz").read_bytes()).decode().strip().split("\n\n")
    )
    sentences = [[line.split("\t") for line in block.split("\n") if line[0] != "#"] for block in blocks]
    sentences = [rows for rows in sentences if len(rows) <= 20 and all(row[0].isdigit() for row in rows)]
    for name, part in (("train", sentences[100:]), ("dev", sentences[:100])):
        (folder / f"{name}.conllu").write_text("".join("\n".join(map("\t".join, rows)) + "\n\n" for rows in part))
        text = labels = ""
        for number, rows in enumerate(part):
            for row in rows:
                gap = "" if "SpaceAfter=No" in row[9] and row is not rows[-1] else " "
                text += row[1] + gap
                labels += "0" * (len(row[1]) - 1) + "12"[row is rows[-1]] + "0" * len(gap)
            if number % 5 == 4 or number == len(part) - 1:
                text, labels = text[:-1] + "\n\n", labels[:-1] + "\n\n"
        (folder / f"{name}.txt").write_text(text)
        (folder / f"{name}.labels").write_text(labels)
        entities = [
            [{"text": row[1], "ner": "S-PERSON" if row[3] == "PROPN" else "O"} for row in rows] for rows in part
        ]
        (folder / f"{name}.json").write_text(json.dumps(entities))
    (folder / "mwt.json").write_text("[]")


@pytest.fixture(scope="module")
def models(tmp_path_factory):
    pytest.importorskip("stanza")
    from stanza.models import lemmatizer, ner_tagger, parser, tagger, tokenizer

    folder = Path(os.environ.get("DEGSEM_STANZA") or tmp_path_factory.mktemp("stanza"))
    if (folder / "resources.json").exists():
        return str(folder)
    write_training_data(folder)
    trees = f"--train_file {folder}/train.conllu --eval_file {folder}/dev.conllu --output_file {folder}/out.conllu"
    small = (
        "--no_pretrain --no_char --hidden_dim 64 --word_emb_dim 48 --num_layers 1 --max_steps 500 --eval_interval 250"
    )
    trainers = (
        (tokenizer, f"--txt_file {folder}/train.txt --label_file {folder}/train.labels --dev_txt_file {folder}/dev.txt "
         f"--dev_label_file {folder}/dev.labels --dev_conll_gold {folder}/dev.conllu --conll_file {folder}/out.conllu "
         f"--mwt_json_file {folder}/mwt.json --lang en --steps 400 --eval_steps 200 --max_seqlen 100"),
        (tagger, f"{trees} {small} --lang en --batch_size 64 --deep_biaff_hidden_dim 48 --composite_deep_biaff_hidden_dim 16 --dropout 0.1 --lr 0.01"),
        (lemmatizer, f"{trees} --dict_only"),
        (parser, f"{trees} {small} --lang en --batch_size 600 --deep_biaff_hidden_dim 48 --dropout 0.1 --optim adam --lr 0.005 --no_second_optim --no_checkpoint"),
        (ner_tagger, f"--train_file {folder}/train.json --eval_file {folder}/dev.json {small} --optim adam --lr 0.01"),
    )  # fmt: skip
    for name, (trainer, options) in zip(PROCESSORS, trainers, strict=True):
        trainer.main(f"{options} --shorthand en_tiny --save_dir {folder}/en/{name} --save_name tiny.pt".split())
    english = {name: {"tiny": {}} for name in PROCESSORS}
    packages = {"default": dict.fromkeys(PROCESSORS, "tiny")}
    (folder / "resources.json").write_text(
        json.dumps({"en": {**english, "lang_name": "English", "packages": packages}})
    )
    return str(folder)


def test_stanza_builds_a_graph_with_entities_inside_spark(build, models, tmp_path):
    (tmp_path / "text").write_text("The company bought a new car yesterday. Today Bush called the company again.\n" * 5)
    outputs = build(tmp_path / "text", tmp_path / "out", parser__name="stanza", parser__model=models)
    assert outputs["events"].facts["tally"]["sentences read"] == 10
    model = degsem.load(tmp_path / "out")
    assert list(model.neighbors("buy/V", "root", "obj").iloc[0][:2]) == ["car/N", 5]
    assert model.neighbors("call/V", "root", "nsubj", placeholders=True).lexeme[0] == "PERSON/N"
    assert "car/N:obj" in str(model.reader.read(["The company bought a new car."])[0])


def test_stanza_keeps_given_boundaries_and_the_order_of_passages(models):
    text = "I like the food. They were very good."
    parsed = parsers.load(Parser(name="stanza", model=models)).parse(
        [Passage(text, "sentence"), Passage(text), Passage("Thanks")]
    )
    assert [conllu.count(b"\n\n") for conllu in parsed] == [1, 2, 1]


def test_missing_models_are_never_downloaded(models, tmp_path):
    with pytest.raises(DegsemError, match=r"stanza\.download"):
        parsers.load(Parser(name="stanza", model=str(tmp_path)))
    assert not list(tmp_path.iterdir())
