import pytest

import degsem
from corpora import clause, conllu
from degsem import DegsemError

FOODS, FUELS, IDEAS = ["onion", "carrot"], ["wood", "timber"], ["theory", "idea", "philosophy"]


@pytest.fixture(scope="module")
def kitchen(build, tmp_path_factory):
    """Chefs chop food and farmers fuel. Nobody chops an idea, and some things that are chopped are debris."""
    folder, things = tmp_path_factory.mktemp("kitchen"), [*FOODS, *FUELS, "et", "porn"]
    events = [("chef", "chop", food) for food in (*FOODS, "aloud", "et", "porn")] + [
        ("farmer", "chop", fuel) for fuel in FUELS
    ]
    events += [("merchant", verb, thing) for verb in ("sell", "buy") for thing in things]
    events += [("scholar", verb, idea) for verb in ("study", "teach", "doubt") for idea in IDEAS]
    (folder / "a.conllu").write_text(conllu(*[clause(*event) for event in events] * 60))
    build(folder / "a.conllu", folder / "out", learned__enabled=True)
    return folder / "out"


def test_atypical_fillers_are_possible_and_debris_is_left_out(cli, kitchen):
    table = degsem.load(kitchen).suggest("chef:nsubj chop:root", "obj", top=2)
    found = {kind: [lexeme[:-2] for lexeme in rows.lexeme] for kind, rows in table.groupby("kind")}
    by_length = dict(zip(found["typical"], zip(found["atypical"], found["anomalous"], strict=True), strict=True))
    assert by_length == {"onion": ("wood", "idea"), "carrot": ("timber", "theory")}
    assert list(table.set) == [1, 1, 1, 2, 2, 2]

    rows = cli(
        "suggest", kitchen, "chef:nsubj chop:root", "--role", "patient", "--top", "3", "--offensive", "--json"
    ).json
    assert {row["lexeme"] for row in rows if row["kind"] == "typical"} == {"onion/N", "carrot/N", "porn/N"}


def test_a_blank_gives_the_role(demo_folder):
    model = degsem.load(demo_folder)
    assert model.suggest("The team won the ___").equals(model.suggest("team:nsubj win:root", "obj"))
    assert set(model.suggest("The team ___ the game").role) == {"root"}
    with pytest.raises(DegsemError, match="name the role"):
        model.suggest("team:nsubj win:root")
