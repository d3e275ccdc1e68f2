"""From a count to its sentences, and from a changed rule or parser to a new build."""

import shutil

import pytest

import degsem
from corpora import TOY_SENTENCES, clause, conllu
from degsem import DegsemError
from degsem_core.events import rules
from degsem_core.parsers import spacy_models


def test_a_count_is_its_examples(toy, toy_corpus):
    for cue, role, target in [("read", "root", "obj"), ("car", "obj", "nsubj"), ("repair", "root", "obl")]:
        for row in toy.neighbors(cue, role, target).itertuples():
            found = toy.examples(f"{cue}:{role} {row.lexeme}:{target}", top=999)
            assert (len(found), set(found.source)) == (row.count, {str(toy_corpus)})


def test_examples_have_their_text_and_their_own_file(cli, build, demo_folder, tmp_path):
    (corpus := tmp_path / "corpus").mkdir()
    (corpus / "a.conllu").write_text(conllu(*TOY_SENTENCES))
    (corpus / "b.conllu").write_text(conllu(clause("sheriff", "arrest", "thief"), clause("thief", "arrest", "sheriff")))
    (corpus / "c.txt").write_text("It rained. Nobody came to the market that day.\n")
    (corpus / "d.txt").write_text("The farmer's thief was arrested (at last) by a well-known rooster.\n")
    build(corpus, tmp_path / "out")
    shutil.rmtree(corpus)
    found = cli("examples", tmp_path / "out", "arrest:root thieves:patient", "--json").json
    assert sorted((row["source"], row["text"]) for row in found) == [
        (str(corpus / "b.conllu"), "the sheriff arrests the thief."),
        (str(corpus / "d.txt"), "The farmer's thief was arrested (at last) by a well-known rooster."),
    ]
    model = degsem.load(tmp_path / "out")
    assert list(model.examples("A rooster arrested a thief").event) == ["thief/N:obj arrest/V:root rooster/N:nsubj"]
    assert model.examples("rooster:obj arrest:root").empty

    alone = shutil.copytree(tmp_path / "out/model", tmp_path / "alone")
    assert not any(
        b"well-known" in path.read_bytes() or b"farmer's" in path.read_bytes() for path in alone.rglob("*.*")
    )
    with pytest.raises(DegsemError, match="holds no corpus text"):
        degsem.load(alone).examples("arrest:root")


def test_a_new_version_of_the_rules_extracts_again_while_the_corpus_is_there(build, tmp_path, monkeypatch, capsys):
    (corpus := tmp_path / "a.conllu").write_text(conllu(*TOY_SENTENCES))
    folders = [build(corpus, tmp_path / "out", "events")["events"].folder]
    for _ in range(2):
        monkeypatch.setattr(rules, "VERSION", rules.VERSION + 1)
        folders.append(build([], tmp_path / "out", "events")["events"].folder)
        corpus.unlink(missing_ok=True)
    assert folders[0] != folders[1] == folders[2]
    assert "a corpus is gone" in capsys.readouterr().err


def test_a_build_never_mixes_two_parsers(build, demo_folder, tmp_path, monkeypatch):
    def parsed(name, **changes):
        (tmp_path / name).write_text(f"The {name} ate the grass in the field.")
        return build(tmp_path / name, tmp_path / "out", "parse", add=True, **changes)["parsed"]

    first = parsed("cow")
    monkeypatch.setattr(spacy_models, "PREFERRED", ("en_core_web_absent",))
    assert parsed("goat").folder == first.folder, "it stays with the model that it began with"
    assert parsed("hen", parser__model="en_core_web_md").folder == first.folder
    monkeypatch.setattr(spacy_models, "release", lambda model: "9.0")
    upgraded = parsed("horse")
    assert (upgraded.folder != first.folder, upgraded.facts["characters"]) == (
        True,
        4 * len("The  ate the grass in the field.") + len("cowgoathenhorse"),
    )
    assert upgraded.facts["parser"]["release"] == "9.0"
    assert len(list((tmp_path / "out").glob(f"parsed/{first.folder.name}/conllu/*"))) == 3
