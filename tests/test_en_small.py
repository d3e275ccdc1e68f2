"""The model that comes with degsem, and the manual's commands on it."""

import re
import shlex
import sys

import pytest

import degsem
from degsem.reading.offensive import is_offensive
from degsem_core.model.opening import packed_file
from processes import ROOT, succeed


@pytest.fixture(scope="module")
def small():
    return degsem.load("en-small")


@pytest.fixture
def unpacked_once(small, monkeypatch):
    """Each command would unpack the model anew."""
    monkeypatch.setattr("degsem.model.open_store", lambda _: small.store)


def test_it_is_small_credits_its_data_and_names_no_machine(small):
    assert packed_file("en-small").size() <= 32_000_000
    assert "CC BY-SA" in small.info()["packed"]["about"]
    assert not re.search(r"'[^' ]*/[^' ]*/", str(small.info()))
    assert small.info()["fingerprint"] in (ROOT / "docs/en-small.md").read_text()


def test_it_answers_without_spark_a_parser_or_a_network(tmp_path):
    program = f"""
import sys
sys.modules.update(dict.fromkeys({["pyspark", "spacy", "stanza", "jax", "gensim", "aiohttp"]}))
sys.addaudithook(lambda event, _: event in ("socket.connect", "subprocess.Popen") and sys.exit(event))
import degsem
print(degsem.load("en-small").expect("arrest:root thief:obj", "nsubj").lexeme[0])"""
    assert succeed(sys.executable, "-c", program, cwd=tmp_path) == "police/N\n"


def test_a_folder_of_that_name_comes_first(toy_folder, toy, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "en-small").symlink_to(toy_folder)
    assert repr(degsem.load("en-small")) == repr(toy)


def test_a_slip_in_its_name_is_pointed_out(cli):
    assert "Did you mean en-small?" in cli("neighbors", "en_small", "book/N").failure


def test_without_a_parser_the_error_quotes_what_was_typed(cli, unpacked_once, monkeypatch):
    monkeypatch.setattr("degsem_core.base.errors.find_spec", lambda _: None)
    assert "'She cut the ___' has no roles" in cli("expect", "en-small", "She cut the ___").failure


def test_it_knows_who_does_what_to_whom(small):
    coffee, airplane = small.fit("pilot:nsubj drink:root", ["coffee:obj", "airplane:obj"]).itertuples()
    assert coffee.score > airplane.score and coffee.verb_fit > 0 > airplane.verb_fit
    assert small.expect("cut:root bread:obj", "obl:with").lexeme[0] == "knife/N"
    assert {"dinner/N", "breakfast/N"} < set(small.expect("boy:nsubj eat:root", "obj").lexeme)
    others = ["The kitten pursued the rat", "The mouse chased the cat", "The cat did not chase the mouse"]
    assert small.similarity("The cat chased the mouse", others).score.idxmax() == 0


def test_a_pronoun_or_an_unknown_agent_leaves_a_score_on_the_same_scale(small):
    contexts = ["The man climbed the", "He climbed the", "The blorf climbed the", "man:nsubj climb:root", "climb:root"]
    scores = small.fit(contexts, "ladder:obj").score
    assert scores.min() > 0.2 and scores.max() < 2 * scores.min()


@pytest.mark.parametrize("role", ["nsubj", "obj"])
def test_everyday_people_are_expected_in_everyday_events(small, role):
    people = ["boy", "girl", "child", "baby", "teenager", "woman", "man", "mother", "teacher"]
    verbs = small.expect([f"{word}:{role}" for word in people], "root", top=20).lexeme
    assert not [verb for verb in verbs if is_offensive(verb[:-2])]


def test_suggestions_are_filtered_and_scores_are_not(small):
    def offered(**options):
        found = small.suggest(["have:root", "man:nsubj commit:root"], "obj", top=20, **options)
        return [lexeme for lexeme in found.lexeme if is_offensive(lexeme[:-2])]

    assert offered(offensive=True) and not offered()
    assert "sex/N" in small.expect("couple:nsubj have:root", "obj", top=50).lexeme.tolist()


def test_a_typical_filler_is_not_atypical_when_fewer_sets_are_asked_for(small):
    one, five = (small.suggest("chef:nsubj chop:root", "obj", top).set_index("kind").lexeme for top in (1, 5))
    assert one["typical"] in five["typical"].tolist() and one["atypical"] not in five["typical"].tolist()


def test_the_readme_shows_real_output(cli, unpacked_once):
    shown = re.findall(r"^\$ degsem (.*)\n((?:[^$`\n].*\n)+)", (ROOT / "README.md").read_text(), re.MULTILINE)
    assert len(shown) >= 3
    for command, table in shown:
        printed, expected = cli(*shlex.split(command, comments=True)).out.split(), table.split()
        for ours, theirs in zip(printed, expected, strict=True):
            assert ours == theirs or float(ours) == pytest.approx(float(theirs), abs=0.002)


@pytest.mark.parametrize("page", ["README.md", "docs/scoring.md"])
def test_the_manuals_examples_run(cli, unpacked_once, tmp_path, monkeypatch, page):
    monkeypatch.chdir(tmp_path)
    text = (ROOT / page).read_text()
    for command in re.findall(r"^degsem (\w+ en-small .*)", text, re.MULTILINE):
        done = cli(*shlex.split(command, comments=True))
        assert done.out and not done.failure, command
    [program] = re.findall("```python\n(.*?)```", text, re.DOTALL)
    exec(program)


def test_the_manuals_links_lead_somewhere():
    for page in (*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")):
        for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
            target = page.parent / file if file else page
            assert target.exists(), (page.name, file)
            headings = re.findall("^#+ (.*)", target.read_text(), re.MULTILINE) if anchor else [""]
            assert anchor in [re.sub(r"[^\w -]", "", each).lower().replace(" ", "-") for each in headings], (
                page.name,
                anchor,
            )
