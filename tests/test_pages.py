"""The two pages, in a real browser."""

import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from corpora import SHARED, needs_shared
from test_evaluation import RELPRON, TSS, sheet

BROWSER = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
pytestmark = pytest.mark.skipif(BROWSER is None, reason="Chromium is not on PATH")
A4_WIDTH = 688  # pixels, within the margins
SENTENCE, HOSTILE = "student:nsubj read:root book:obj", "<img/src=x/onerror=alert(1)>"


@pytest.fixture(params=[1280, 375], ids=["desktop", "phone"])
def visit(request):
    quiet = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=BROWSER, args=quiet).new_page(
            viewport={"width": request.param, "height": 800}
        )
        troubles = []
        page.on("pageerror", lambda error: troubles.append(error))
        page.on(
            "request",
            lambda sent: sent.url.endswith(".html") or sent.url.startswith("data:") or troubles.append(sent.url),
        )
        yield lambda path: page.goto(path.as_uri()) and page
        assert not troubles
        assert page.evaluate("document.documentElement.scrollWidth") <= request.param


@pytest.fixture
def explain(cli, tmp_path, visit):
    def explain(*arguments):
        assert not cli("explain", *arguments, "--html", tmp_path / "a.html").failure
        return visit(tmp_path / "a.html")

    return explain


def test_the_sentence_is_shown_as_typed_with_each_tokens_part(explain, demo_folder):
    page = explain(demo_folder, "She said the team did not win the famous championzhip in it.")
    expect(page.locator(".token .text")).to_have_text(
        ["She", "said", "the", "team", "did", "not", "win", "the", "famous", "championzhip", "in", "it", "."]
    )
    expect(page.locator(".token.idle .text")).to_have_text(["the", "did", "the", "championzhip", "in", "it", "."])
    expect(page.get_by_role("button")).to_have_text(["said1 · verb", "team2 · subject", "win2 · verb", "famousno role"])
    expect(page.locator(".clause")).to_have_text(["Clause 1: She said", "Clause 2: team win championzhip (negated)"])
    for remark in (
        "Did you mean championship/N",
        "not: negates its clause",
        "She: counts only as some person",
        "automatic parse",
    ):
        expect(page.locator("body")).to_contain_text(remark)


def test_a_step_says_what_was_expected_and_why(explain, toy, toy_folder):
    page = explain(toy_folder, SENTENCE, "--set", "anomaly=0.5")
    expect(page.locator("code")).to_have_text("anomaly=0.5")
    page.get_by_role("button", name="read").click()
    expect(page.locator(".step:visible .coming .bar").first).to_have_text("object")
    expect(page.locator(".step:visible .coming")).not_to_contain_text("subject")
    page.keyboard.press("ArrowRight")
    page.reload()
    step, bits = page.locator(".step:visible"), toy.fit("student:nsubj read:root", "book:obj")["surprisal"]
    expect(step).to_contain_text(f"Surprisal {bits:.1f} bits: a probability of {2**-bits:.0%}")
    expect(step.locator(".heard")).to_have_text(f"1. book{2**-bits:.0%}")
    expect(step.locator(".causes .bar")).to_have_text(["the verb (read)", "the other participants (student)"])
    step.get_by_text("Sentences like this").click()
    expect(step.locator("blockquote").first).to_contain_text("reads the book")

    page.emulate_media(media="print")
    expect(page.locator(".step:visible")).to_have_count(3)
    for scheme, paper in (("dark", "rgb(20, 24, 31)"), ("light", "rgb(255, 255, 255)")):
        page.emulate_media(media="screen", color_scheme=scheme)
        expect(page.locator("body")).to_have_css("background-color", paper)


def test_the_thesis_composer_shows_a_list_before_and_after(explain, toy, toy_folder):
    page = explain(toy_folder, SENTENCE, "--composer", "thesis")
    page.keyboard.press("ArrowRight")
    before, after = page.locator(".step:visible .card", has_text="Objects that read").locator(".list").all()
    retrieved = toy.neighbors("read/V", "root", "obj")
    lists = toy.start("thesis").add("student:nsubj read:root").lists("obj").query("source == 'read/V'")
    for shown, unit, lexemes in ((before, "LMI", retrieved.lexeme), (after, "cosine", lists.lexeme)):
        expect(shown.locator(".heading .number")).to_have_text(unit)
        expect(shown.locator(".bar")).to_have_text([f"{rank}. {lexeme[:-2]}" for rank, lexeme in enumerate(lexemes, 1)])


@pytest.mark.parametrize("composer", ["events", "thesis", "addition"])
def test_two_sentences_lead_with_their_score(explain, toy, toy_folder, composer):
    other = f"book:nsubj read:root student:obj {HOSTILE}:obl"
    page = explain(toy_folder, SENTENCE, other, "--composer", composer)
    score, identical = (toy.similarity(SENTENCE, each, composer)["score"] for each in (other, SENTENCE))
    expect(page.locator("h2").first).to_have_text(f"Similarity: {score:.2f} out of {identical:.3g}")
    exchanged = " (exchanged)" * (composer == "events")
    expect(page.locator(".comparison .card .bar").first).to_have_text(f"subject: student ↔ book{exchanged}")
    assert page.locator("img").count() == 0

    page.locator(".sentence").last.get_by_role("button").first.focus()
    page.keyboard.press("ArrowRight")
    expect(page.locator("[aria-current] .text")).to_have_text(["student:nsubj", "read:root"])


def test_the_report(cli, toy, toy_folder, tmp_path, visit):
    (tmp_path / "relpron").write_text(RELPRON + f"OBJ $x^_N: {HOSTILE}_N that dog_N bite_V\n")
    (tmp_path / "tss").write_text(sheet(TSS))
    items = cli("draw-items", tmp_path / "relpron", "--json").json
    (tmp_path / "ratings").write_text(
        sheet([items[0], *((*list(item.values())[:3], 1 + n % 7) for n, item in enumerate(items))])
    )
    data = [f"{task}={tmp_path / task}" for task in ("relpron", "tss")]
    assert not cli("report", toy_folder, *data, "--ratings", tmp_path / "ratings", "--out", tmp_path / "a.html").failure
    page = visit(tmp_path / "a.html")
    text = page.inner_text("body")
    assert f"{toy.evaluate('relpron', tmp_path / 'relpron', 'thesis').score:.3f}" in text
    assert all(
        f"Table {number}" in text for number in ("6.5", "6.9", "6.10", "6.11", "6.12", "7.4", "7.8", "7.10", "8.1")
    )
    assert HOSTILE in text
    assert set(page.evaluate("[...document.images].map(image => image.naturalWidth > 0)")) == {True}
    assert min(page.evaluate("[...document.images].map(image => image.width / image.naturalWidth)")) > 0.9
    for spelt_out in ("mean average precision", "practical lexical function", "thesis, our rerun", "composer: thesis"):
        assert spelt_out in text

    widest = page.locator(".scroll", has_text="what it is")
    widest.evaluate("box => box.scrollLeft = 9999")
    assert widest.locator("tbody th").first.bounding_box()["x"] == pytest.approx(widest.bounding_box()["x"], abs=1)
    screen = page.viewport_size
    page.emulate_media(media="print")
    page.set_viewport_size({"width": A4_WIDTH, "height": 1000})
    assert page.evaluate("[...document.querySelectorAll('table')].every(table => table.tHead)")
    assert page.evaluate("document.documentElement.scrollWidth") <= A4_WIDTH
    page.emulate_media(media="screen")
    page.set_viewport_size(screen)


@needs_shared
def test_the_overview_has_the_published_figure_and_marks_tuned_sets(cli, toy_folder, tmp_path, visit):
    data = [SHARED / "benchmarks" / name for name in ("tss/KS.csv", "hard-similarity/hard.txt")]
    assert not cli("report", toy_folder, *data, "--out", tmp_path / "a.html").failure
    rows = visit(tmp_path / "a.html").locator("table").first.locator("tbody tr")
    expect(rows.locator("th")).to_have_text(["tss", "hard-similarity †"])
    expect(rows.locator("td:last-child")).to_have_text(["0.750", "-"])
