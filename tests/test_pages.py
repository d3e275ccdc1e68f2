"""The two pages, in a real browser."""

import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from test_evaluation import RELPRON, TSS, sheet

BROWSER = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
pytestmark = pytest.mark.skipif(BROWSER is None, reason="Chromium is not on PATH")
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


@pytest.mark.parametrize("composer", ["events", "thesis"])
def test_the_explain_page_steps_through_a_sentence(cli, toy, toy_folder, tmp_path, visit, composer):
    other = f"{HOSTILE}:nsubj read:root paper:obj"
    assert not cli(
        "explain", toy_folder, SENTENCE, other, "--html", tmp_path / "a.html", "--composer", composer
    ).failure
    page = visit(tmp_path / "a.html")
    step = page.locator(".sentence").first.locator(".step:visible")
    expect(step).to_contain_text("student/N in the graph")
    page.keyboard.press("ArrowRight")
    expect(step).to_contain_text("read/V in the graph")
    assert any(mark in step.inner_text() for mark in "▲▼")
    page.get_by_role("button", name="book/N").click()
    expect(step.locator(".filled")).to_have_text(["student/N", "read/V", "book/N"])
    expect(page.locator("h2")).to_have_text(
        [SENTENCE, other, f"Similarity: {toy.similarity(SENTENCE, other, composer)['score']:.3f}"]
    )
    assert page.locator("img").count() == 0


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
    assert page.evaluate("[...document.images].map(image => image.naturalWidth > 0)") == [True] * 7
