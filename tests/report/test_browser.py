"""The page in a real browser: Chromium or Chrome, from PATH."""

import json
import os
import shutil
import struct
import subprocess
import sys
from collections import Counter
from pathlib import Path

import pytest
from playwright.sync_api import sync_playwright
from summary.invented import CATALOG, NEITHER, THEM, US, because, market, plain, said, summary_of

from comparand.catalog.catalog import Catalog
from comparand.report.page import render
from comparand.store.corrections import Correction
from comparand.summary import quotes

QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]
WIDE = Catalog({name: [] for name in [*CATALOG.products, *(f"Brand{n}" for n in range(12))]}, topics=CATALOG.topics)
MARKET = market(360, WIDE, reviewed=2)
# Clicks each figure of the visible view, and gives it with what the drawer then says.
CLICK_EVERY_FIGURE = """() => [...document.querySelectorAll("article:not([hidden]) button[data-q]")].map((button) => {
  button.click();
  return [button.dataset.q, button.textContent, document.getElementById("tally").textContent];
})"""

COPIED_COLOURS = """async () => {
  const [item] = await navigator.clipboard.read();
  const pen = new OffscreenCanvas(1984, 300).getContext("2d");
  pen.drawImage(await createImageBitmap(await item.getType("image/png")), 0, 0);
  const pixels = new Set(new Uint32Array(pen.getImageData(0, 0, 1984, 300).data.buffer));
  return [...pixels].map((pixel) => [pixel & 255, (pixel >> 8) & 255, (pixel >> 16) & 255].join());
}"""


@pytest.fixture(scope="module")
def browser():
    path = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    if path is None:
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)("No chromium on PATH.")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=QUIET)


@pytest.fixture(scope="module")
def wide():
    return summary_of(MARKET, WIDE, WIDE)


@pytest.fixture(scope="module")
def quoted():
    """A summary with a few quotes to find."""
    long = "Long ago. " * 100 + "I can’t stand the caf&eacute; music. " + "And then. " * 100 + "Jamjar wins."
    findings = [
        said("😀😀 jo@example.org: Bopbox has fewer ads", "Bopbox", THEM, aspect="ads", row=7, rating=2),
        said("𠮷 音质比Bopbox好, bass (really)", "Bopbox", US, aspect="bass", opinion="好", row=8),
        because(said("&ldquo;Free&rdquo;?<br>Too many ads. Jamjar!", "Jamjar", US, row=5), ads="Too many ads"),
        said(long, "Jamjar", THEM, sentence="Jamjar wins.", row=6),
        *(said("Hummr is cheaper", "Hummr", THEM, opinion="cheaper", row=row) for row in range(10, 60)),
    ]
    return summary_of(findings, corrections=[Correction("reviews.csv", "5", "Jamjar", "OTHER")])


@pytest.fixture
def show(browser, tmp_path):
    """Opens a summary's page. The test fails if the page logs anything or requests anything but itself."""
    page, file, events = (
        browser.new_page(permissions=["clipboard-read", "clipboard-write"]),
        tmp_path / "report.html",
        [],
    )
    page.on("console", lambda message: events.append(message.text))
    page.on("pageerror", lambda error: events.append(str(error)))
    page.on("request", lambda request: events.append(request.url))

    def show(summary):
        file.write_text(render(summary), encoding="utf-8")
        page.goto(file.as_uri())
        return page

    yield show
    page.close()
    assert set(events) == {file.as_uri()}


def number(text):
    return int(text.split()[0].replace(",", ""))


def test_the_totals_on_the_page_equal_the_votes(show, wide):
    page = show(wide)
    votes = [vote for finding in MARKET for vote in finding.verdicts]
    totals = [number(page.inner_text(f"#{name}")) for name in ("votes", "wins", "losses", "neither")]
    assert totals == [len(votes), *(sum(vote.preferred is side for vote in votes) for side in (US, THEM, NEITHER))]

    for product in ("Tunely", "Bopbox"):
        page.select_option("#picker", page.locator("option", has_text=f"{product}, 2 files").get_attribute("value"))
        rows = [row.split("\t") for row in page.locator(".rivals:visible tbody tr").all_inner_texts()]
        shown = {row[0]: [int(cell) for cell in row[1:6] if cell.strip()] for row in rows}
        ours = [vote for vote in votes if vote.product == product and vote.against != "earlier"]
        rest = "3 other rivals"
        names = [vote.rival if vote.rival in shown else rest if vote.rival else "Unnamed competitors" for vote in ours]
        counts = Counter(zip(names, (vote.preferred for vote in ours), strict=True))
        assert shown == {
            name: [names.count(name), *(counts[name, side] for side in (THEM, US, NEITHER))] for name in names
        }


def test_the_example_runs_page_agrees_with_its_verdicts_file(browser, tmp_path):
    example = Path(__file__).parents[2] / "examples" / "reviews.csv"
    subprocess.run([sys.executable, "-m", "comparand", "analyze", example, "-o", tmp_path], check=True)
    votes = [json.loads(line)["preferred"] for line in (tmp_path / "verdicts.jsonl").read_bytes().splitlines()]
    with browser.new_page() as page:
        page.goto((tmp_path / "report.html").as_uri())
        totals = [number(page.inner_text(f"#{name}")) for name in ("votes", "wins", "losses", "neither")]
    assert totals == [len(votes), *map(votes.count, (US, THEM, NEITHER))]
    assert len(votes) > 100


@pytest.mark.parametrize("view", [1, -1], ids=["one file of one product", "pooled"])
def test_every_figure_opens_exactly_its_quotes(show, wide, view):
    page = show(wide)
    page.select_option("#picker", index=view % len(wide["views"]))
    figures = page.evaluate(CLICK_EVERY_FIGURE)
    assert len(figures) > 150
    assert [figure for figure in figures if figure[2].split()[0] != figure[1]] == []


def test_a_sample_has_quotes_for_every_figure_and_says_what_it_is(show, monkeypatch):
    monkeypatch.setattr(quotes, "MOST_QUOTES", 200)
    page = show(summary_of(market(900, CATALOG, reviewed=1, files=1)))
    figures = page.evaluate(CLICK_EVERY_FIGURE)
    assert figures[0][2].startswith("A sample: ")
    assert f" of {figures[0][1]} votes" in figures[0][2]
    assert [figure for figure in figures if figure[2].startswith("A sample: 0 ")] == []
    page.select_option("#preferred", label="Neither wins")
    assert "in this page's sample" in page.inner_text("#tally")


def test_quotes_can_be_filtered_searched_and_read(show, quoted):
    page = show(quoted)
    cards = page.locator("#cards .card")
    page.click(".masthead >> text=Search quotes")
    assert cards.count() == 40
    page.click("#more")
    assert cards.count() == 54

    page.select_option("#counterpart", label="Bopbox")
    assert page.inner_text("#tally") == "2 votes"
    assert page.locator("#cards .reason").all_inner_texts() == ["ads", "bass"]
    assert page.locator("#cards .mention").all_inner_texts() == ["Bopbox", "Bopbox"]
    page.select_option("#topic", label="ads")
    assert cards.locator("blockquote").all_inner_texts() == ["😀😀 ••••••••••••••: Bopbox has fewer ads"]
    assert cards.locator("cite").inner_text() == "Review of Tunely · 2 ★ · reviews.csv, row 7"

    page.select_option("#topic", label="Any topic")
    page.fill("#search", "(REAL")
    assert page.locator("#cards .found").all_inner_texts() == ["(real"]
    page.select_option("#preferred", label="Other side wins")
    assert (cards.count(), page.inner_text("#tally")) == (0, "0 votes")
    page.click("#close")
    assert page.is_hidden("#drawer")


def test_a_quote_shows_its_reasons_and_its_correction_and_is_copied_with_its_source(show, quoted):
    page = show(quoted)
    page.click(".masthead >> text=Search quotes")
    page.fill("#search", "jamjar many")
    assert page.inner_text("#cards .reason.sentence:not(.found)") == "Too "
    assert page.text_content("#cards .verdict") == "Prefers Jamjar on adscorrected"
    page.click("#cards >> text=Copy quote")
    page.wait_for_selector("text=Copied")
    copied = page.evaluate("navigator.clipboard.readText()")
    assert copied == "““Free”?\nToo many ads. Jamjar!”\nReview of Tunely · reviews.csv, row 5"


def test_a_long_review_is_searched_whole_and_opens_by_keyboard(show, quoted):
    page = show(quoted)
    page.click(".masthead >> text=Search quotes")
    page.fill("#search", '"music stand"')
    assert page.inner_text("#tally") == "0 votes"
    page.fill("#search", "cafe can't")
    assert page.locator("#cards .found").all_inner_texts() == ["can’t", "café"]
    assert len(page.inner_text("#cards blockquote")) < 500
    for key in ("Enter", "Tab", "Enter"):
        page.keyboard.press(key)
    assert page.inner_text("#cards blockquote").count("Long ago.") == 100


def test_only_a_click_outside_closes_the_drawer(show, quoted):
    page = show(quoted)
    page.click(".lede button")
    page.hover("#cards blockquote")
    page.mouse.down()
    page.mouse.move(20, 300)
    page.mouse.up()
    assert page.is_visible("#drawer")
    page.mouse.click(20, 300)
    assert page.is_hidden("#drawer")


def test_the_address_holds_the_product_section_filter_and_search(show, wide):
    page = show(wide)
    page.select_option("#picker", index=3)
    headline = page.inner_text(".eyebrow:visible")
    page.click("nav:visible >> text=Releases")
    page.click("[data-section=releases]:visible td [data-q]")
    unsearched = page.inner_text("#tally")
    page.type("#search", "no such")
    address = page.evaluate("location.href")
    page.reload()
    assert (page.input_value("#search"), page.inner_text("#tally"), page.url) == ("no such", "0 votes", address)
    assert page.inner_text(".eyebrow:visible") == headline
    page.go_back()
    assert (page.input_value("#search"), page.inner_text("#tally")) == ("", unsearched)
    page.keyboard.press("Escape")
    page.wait_for_url(lambda url: url.endswith("section=releases"))
    assert 0 < page.locator("[data-section=releases]:visible").bounding_box()["y"] < 120
    page.evaluate("history.go(-4)")
    page.wait_for_selector("#view-0")


def test_each_topic_to_fix_has_two_quotes_of_its_own(show, wide):
    page = show(wide)
    for item in page.locator("[data-section=fix]:visible li").all():
        verdicts = item.locator(".card .verdict:first-child.OTHER").all_inner_texts()
        assert [f" on {item.locator('h4').inner_text()}" in verdict for verdict in verdicts] == [True, True]
    assert page.locator("[data-section=fix]:visible li").count() == 3


def test_the_page_opens_with_what_is_new(show):
    findings = [said("Bopbox wins", "Bopbox", THEM, source=f"in/{month}.csv") for month in ["may"] * 4 + ["june"] * 3]
    added = {"sources": ["in/june.csv"], "files": 1, "names": [], "reviews": 3, "comparing": 3, "first": None}
    votes = {"product": "Tunely", "rival": "Bopbox", "wins": 0, "losses": 3, "neither": 0}
    page = show(summary_of(findings) | {"added": added | {"last": None, "rivals": [votes]}})
    assert page.inner_text(".answer:visible").startswith("New since last time: 3 reviews from june.csv.")
    page.click(".added:visible button")
    assert page.locator("#cards cite").all_inner_texts() == ["Review of Tunely · june.csv, row 1"] * 3


def test_a_chart_is_a_light_picture_even_from_a_dark_phone(show, wide):
    page = show(wide)
    charts = page.locator(".plot:visible")
    assert page.locator("article table:visible:not(.plot *)").count() == 0
    assert charts.count() == charts.filter(has_text="Save picture").count() > 10

    def saved():
        with page.expect_download() as download:
            charts.first.locator("text=Save picture").click()
        return Path(download.value.path()).read_bytes()

    picture = saved()
    assert struct.unpack(">4sI", picture[12:20]) == (b"IHDR", 1984)
    charts.first.locator("text=Copy picture").click()
    page.wait_for_selector("text=Copied")
    assert {"255,255,255", "236,138,47", "31,95,168"} <= set(page.evaluate(COPIED_COLOURS))
    page.emulate_media(color_scheme="dark")
    page.set_viewport_size({"width": 360, "height": 740})
    assert page.evaluate("getComputedStyle(document.body).backgroundColor") == "rgb(20, 24, 29)"
    assert saved() == picture


def test_no_text_of_the_input_runs_as_markup(show):
    markup = "</script><!--<b id=injected>\"'{{ 7 * 7 }}\u2028"
    rival, product = f"Rival{markup}", f"Product{markup}"
    catalog = Catalog({rival: [], product: []}, topics={markup: ["ads"], "__proto__": ["bass"]})
    fields = {"product": product, "source": markup + "\udcff", "version": markup, "title": markup}
    findings = [
        said(f"{rival} ads \ud83d", rival, THEM, aspect="ads", **fields),
        said(f"{markup} bass", "earlier", THEM, aspect="bass", **fields),
    ]
    page = show(summary_of(findings, catalog, catalog))
    assert {figure[2] for figure in page.evaluate(CLICK_EVERY_FIGURE)} == {"1 vote", "2 reviews"}
    assert page.locator("#injected").count() == 0
    assert page.text_content("#cards .title") == markup
    assert "default-src 'none'" in page.get_attribute("meta[http-equiv]", "content")


def test_it_fits_every_width_with_its_bars_and_prints_one_view(show, wide):
    page = show(wide)
    for width in (360, 640, 705, 780, 850, 930, 1000):
        page.set_viewport_size({"width": width, "height": 740})
        assert page.evaluate("document.documentElement.scrollWidth") == width
        bars = page.locator("td.bar svg:visible").evaluate_all("(all) => all.map((bar) => bar.clientWidth)")
        assert min(bars) > (40 if width < 400 else 90), width
    page.emulate_media(media="print")
    assert page.locator("h1:visible").count() == 1
    assert page.is_hidden("#picker")


def test_a_page_with_no_comparisons_loads_cleanly(show):
    assert show(summary_of(plain(3))).inner_text("h1") == "No comparisons found"
