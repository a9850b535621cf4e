"""The main ways through the app, in Chromium."""

import os
import re
import shutil
import threading

import pytest
from playwright.sync_api import expect, sync_playwright
from run.fakes import table, write_csv
from web.clients import MARKUP

from comparand.web.jobs import Jobs
from comparand.web.server import Server

QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]
DESKTOP, TABLET = {"width": 1280, "height": 800}, {"width": 768, "height": 1024}
DROP = """([name, text]) => {
  const dataTransfer = new DataTransfer();
  dataTransfer.items.add(new File([text], name));
  document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));
}"""
expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def browser():
    path = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    if path is None:
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)("No chromium on PATH.")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=QUIET)


@pytest.fixture
def page(browser, folder, made):
    """The start page. The test fails if a script fails, anything is logged, or another host is asked."""
    server = Server(folder, 0, Jobs("forkserver"))
    thread = threading.Thread(target=server.run, daemon=True)
    thread.start()
    origin, faults = server.address.partition("?")[0], []
    page = browser.new_page(viewport=DESKTOP, base_url=origin)
    page.on("console", lambda message: faults.append(message.text))
    page.on("pageerror", lambda error: faults.append(str(error)))
    page.on("request", lambda request: request.url.startswith(origin) or faults.append(request.url))
    page.goto(server.address)
    yield page
    page.close()
    server.stop()
    thread.join()
    assert faults == []


def button(within, name):
    return within.get_by_role("button", name=name, exact=True)


def fits(page):
    return page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def tab_to(page, name):
    for _ in range(60):
        if page.evaluate("document.activeElement.ariaLabel ?? document.activeElement.textContent") == name:
            return page.keyboard
        page.keyboard.press("Tab")
    pytest.fail(f"The keyboard does not reach {name}.")


def test_from_a_dropped_file_to_its_report_on_a_tablet(page, market, tmp_path):
    page.set_viewport_size(TABLET)
    expect(page.locator(".runs li")).to_have_count(1)
    assert "key" not in page.url
    name, gate = f"{MARKUP}.csv", tmp_path / "gate"
    gate.touch()
    page.evaluate(DROP, [name, (market / "reviews.csv").read_text() + f"hold {gate},Tunely,5,2025-01-01,DE\n"])
    expect(page.locator(".panel h2")).to_have_text(name)
    page.get_by_role("combobox", name="Review text").select_option("No column")
    expect(page.get_by_role("alert")).to_contain_text("Set “Review text” below.")
    expect(button(page, "Find the rivals")).to_be_disabled()
    page.get_by_role("combobox", name="Review text").select_option("text")
    expect(page.locator("th.text")).to_be_visible()
    assert fits(page)
    button(page, "Find the rivals").click()

    page.get_by_role("checkbox", name="Brill").click()
    expect(page.locator("li.off")).to_contain_text("Brill")
    button(page, "Rename Lumo").click()
    page.keyboard.type("Lumo Music\n")
    expect(page.locator(".toast")).to_contain_text("is now called")
    page.reload()
    expect(page.get_by_role("checkbox", name="Lumo Music")).to_be_checked()
    assert fits(page)
    button(page, "Analyse the reviews").click()
    button(page, "Pause").click()
    expect(page.locator("h1")).to_have_text("Paused")
    gate.unlink()
    button(page, "Resume").click()
    expect(page.locator("h1")).to_have_text("Tunely is compared most with Lumo Music, and usually wins")
    expect(page.locator("#filters")).to_be_visible()
    assert fits(page) and page.locator("img").count() == 0


def test_filtering_and_correcting(page, made):
    page.get_by_role("link", name="made").click()
    page.locator("summary", has_text="Country").click()
    page.get_by_role("checkbox", name="US").check()
    expect(page.locator(".lede")).to_contain_text("Of 40 reviews, 20 compare")
    page.locator("summary", has_text="Download").click()
    with page.expect_download() as download:
        page.get_by_role("link", name="verdicts.csv").click()
    assert len(table(download.value.path())) == 30
    page.go_back()
    expect(page.locator(".lede")).to_contain_text("Of 120 reviews, 60 compare")

    page.locator(".lede button").first.click()
    button(page, "Show more").click()
    cards = page.locator("#cards .card")
    expect(cards).to_have_count(60)
    button(cards.first, "Lumo wins").click()
    expect(page.locator("#losses")).to_have_text("31")
    expect(cards.first).to_contain_text("corrected")
    button(cards.first, "Not a comparison").click()
    expect(page.locator("#votes")).to_have_text("89")
    assert [row["preferred"] for row in table(made / "corrections.csv")] == ["NO"]
    button(cards.first, "Undo").click()
    expect(page.locator("#wins")).to_have_text("60")
    page.locator("#counterpart").select_option("Brill")
    page.get_by_label("Search these quotes").fill("cafe")
    expect(cards).to_have_count(1)
    expect(cards).to_contain_text(MARKUP)


def test_each_kind_of_figure_opens_as_many_quotes_as_it_counts(page):
    page.goto("/runs/made/report")
    expect(page.locator("#filters")).to_be_visible()
    figures = page.eval_on_selector_all(
        "article button[data-q]:not(.action)", "all => all.map((each) => [each.dataset.q, each.textContent])"
    )
    kinds = {tuple(sorted(re.findall(r"(\w+)=", query))): (query, count) for query, count in figures}
    assert len(kinds) >= 8
    for query, count in kinds.values():
        page.evaluate("(query) => document.querySelector(`[data-q='${query}']`).click()", query)
        expect(page.locator("#cards")).to_have_attribute("aria-busy", "false")
        assert page.locator("#tally").text_content().split()[0] == count, query


def test_checking_merging_adding_and_deleting_by_keyboard(page, made, tmp_path):
    page.goto("/runs/made/report")
    expect(page.locator("#filters")).to_be_visible()
    tab_to(page, "Check verdicts").press("Enter")
    expect(page.locator("#check .card")).to_contain_text("row 119")
    page.keyboard.press("1")
    expect(page.locator("#check")).to_contain_text("1 verdict checked, 1 changed")
    page.keyboard.press("Escape")
    expect(page.locator("#wins")).to_have_text("61")

    page.goto("/runs/made/edit")
    expect(page.locator("main")).to_contain_text("reviews.csv, row 119")
    tab_to(page, "Merge Brill").press("Enter")
    page.keyboard.press("L")
    tab_to(page, "Merge").press("Enter")
    expect(page.locator("li", has_text="also Brill")).to_contain_text("90 votes")
    button(page.locator(".toast"), "Undo").press("Enter")
    expect(page.get_by_role("checkbox", name="Brill", exact=True)).to_be_checked()

    page.get_by_role("link", name="Add files").press("Enter")
    page.set_input_files("[type=file]", write_csv(tmp_path / "april.csv", ["text"], [["It is worse than Lumo"]]))
    button(page, "Add to the report").press("Enter")
    expect(page.locator("article:not([hidden]) .banner.added")).to_contain_text("1 review from april.csv")
    expect(page.locator("#filters")).to_be_visible()
    page.locator("article:not([hidden]) .banner.added button").first.press("Enter")
    expect(page.locator("#tally")).to_have_text("1 vote")

    page.goto("/")
    expect(page.locator(".runs li")).to_have_count(1)
    tab_to(page, "Delete made").press("Enter")
    tab_to(page, "Delete").press("Enter")
    expect(page.locator(".runs li")).to_have_count(0)
    assert [path.name for path in made.iterdir()] == ["corrections.csv"]


def test_a_second_opinion_says_what_goes_where_before_it_is_sent(page, llm):
    page.goto("/runs/made/second-opinion")
    for label, value in {"Model": "tiny", "Address": llm.url, "Most reviews": "3"}.items():
        page.get_by_label(label).fill(value)
    page.keyboard.press("Enter")
    expect(page.locator("h1")).to_have_text(f"Send 3 reviews to 127.0.0.1:{llm.server_port}?")
    assert llm.bodies == []
    button(page, "Send them").click()
    expect(page.locator("#wins")).to_have_text("58")
