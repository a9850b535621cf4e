import dataclasses
import datetime
import html
import json
import re

import pytest
from summary.invented import CATALOG, NEITHER, THEM, US, market, plain, said, summary_of

from comparand.catalog.catalog import Catalog
from comparand.errors import InputError
from comparand.records import Switch
from comparand.report.page import render

MONDAY = datetime.date(2024, 1, 1)


def words(findings):
    """The page as it reads."""
    body = re.search(r"<main>(.*)</main>", render(summary_of(findings)), re.S)[1]
    return " ".join(html.unescape(re.sub(r"<[^>]+>", "", body)).split())


def weeks(losses, counterpart="Bopbox", text="Bopbox"):
    """A hundred reviews a week, of which so many prefer the counterpart."""
    findings = []
    for week, lost in enumerate(losses):
        date = MONDAY + datetime.timedelta(weeks=week)
        findings += [said(text, counterpart, THEM, date=date)] * lost + plain(100 - lost, text=text, date=date)
    return findings


def test_it_opens_with_the_answer():
    text = words(
        [said("Bopbox has fewer ads", "Bopbox", THEM, aspect="ads", switch=Switch.FROM, date=MONDAY)] * 20
        + [said("Beats Bopbox", "Bopbox", US)] * 4
        + [said("Like Bopbox", "Bopbox", NEITHER)]
        + plain(975, date=datetime.date(2024, 3, 9))
    )
    assert "Tunely is compared most with Bopbox, and usually loses" in text
    assert (
        "Of 1,000 reviews, 25 compare Tunely with Bopbox: 20 prefer Bopbox, 4 prefer Tunely, 1 neither. "
        "Top stated reason for Bopbox: ads (20 votes)."
    ) in text
    assert "1,000 reviews in reviews.csv, 1 Jan to 9 Mar 2024" in text
    assert "We lose to Bopbox." in text
    assert "17% 7–36" in text
    assert "The most votes are lost on ads: 20." in text
    assert "Reviewers state 20 switches to a competitor" in text
    assert "churn" not in text.lower()


def test_few_votes_get_no_percentage_and_no_verdict():
    text = words([said("Bopbox wins", "Bopbox", THEM, rating=1)] * 19 + plain(50, rating=5))
    assert "usually" not in text
    assert re.findall(r"[\d.]+%", text) == ["95%", "81.2%"]


@pytest.mark.parametrize(
    ("findings", "expected"),
    [
        (
            weeks([5] * 4 + [20] * 4),
            "more often than they did: 20.0 votes for a competitor per 100 reviews since 29 Jan",
        ),
        (
            weeks([15] * 8, text="Bopbox " * 30)
            + [each for week in (6, 7) for each in plain(300, date=MONDAY + datetime.timedelta(weeks=week))],
            "No clear change among reviews of like length: 15.0 votes for a competitor per 100 reviews",
        ),
        (weeks([20] * 3), "are too few for a trend"),
        (weeks([1, 1, 18, 1, 1], "earlier"), "Regret stands out in the week of 15 Jan 2024: 18.0 in 100 reviews"),
        (weeks([3, 2, 5, 3, 2], "earlier"), "No week clearly stands out"),
        ([said("Worse", "earlier", THEM, version="2.0")] * 40 + plain(99, version="1.9"), "stands out on version 2.0"),
        ([said("Bopbox", "Bopbox", US, rating=5)] * 40, "Every rating here is 5 ★"),
        ([said("Bopbox", "Bopbox", US, source=name) for name in "ab"], "This view pools 2 files"),
        ([said("Bopbox", "Bopbox", US, product=None, source=None)] * 5, "The product is compared most with Bopbox"),
        (
            [said("Beats the rest", "others", THEM)] * 20 + [said("Best", "others", US)] * 4,
            "We lose to unnamed competitors.",
        ),
        (
            [said("Bopbox", "Bopbox", US)] * 5 + [dataclasses.replace(plain(1)[0], unlisted=("Loopa",))] * 6,
            "Loopa is compared in 6 reviews, more often than Bopbox, but is not listed as a rival.",
        ),
        (
            [dataclasses.replace(plain(1)[0], language=code) for code in ("en", "es", "en")],
            "Reviews read: 2 in English, 1 in Spanish.",
        ),
        ([said(name, name, US) for name in ("Hummr", "Bopbox")] * 5, "compared most with Bopbox and Hummr"),
        (
            [said("Bopbox ads", "Bopbox", side, aspect="ads") for side in [US] * 30 + [THEM] * 6],
            "Fix first No topic stands out on enough votes. Protect votes won ads30",
        ),
        ([], "No reviews to analyse"),
    ],
)
def test_each_claim_follows_the_figures(findings, expected):
    assert expected in words(findings)


def test_accuracy_is_given_for_the_languages_read_and_a_pooled_figure_once():
    summary = summary_of([dataclasses.replace(plain(1)[0], language=code) for code in ("es", "de", "fr")])
    alone, pooled = {"name": "Wrong", "value": 1.0, "on": "dev"}, {"name": "Wrong", "value": 2.0, "on": "dev"}
    pooled["languages"] = ["es", "de", "pt"]
    summary["model"]["figures"] = {"en": [alone], "fr": [alone], **{code: [pooled] for code in pooled["languages"]}}
    tables = re.findall(r"<caption>([^<:]+)[^%]+>([\d.]+)%", render(summary))
    assert tables == [("Spanish, German and Portuguese together", "2.0"), ("French", "1.0")]


def test_no_comparisons_says_what_to_check():
    text = words(plain(12))
    assert "No comparisons found" in text
    assert "--rivals" in text
    assert "--text-column" in text
    assert "Skipped: duplicate of an earlier review3" in text
    assert "Who wins" not in text


def test_the_page_shows_file_names_and_never_folders():
    sources = ["/home/jo/secret/reviews.csv", "C:\\Users\\jo\\secret plans\\reviews.csv", "secret/march.csv"]
    findings = [said("Bopbox wins", "Bopbox", THEM, source=source) for source in sources]
    summary = summary_of(findings, where={"source": sources})
    summary["model"]["name"] = "/srv/secret/tuned/"
    summary["notes"] = [f"{sources[1]} was odd.", "The correction for row 3 of ../secret/gone.csv is not applied: 1/2."]
    page = render(summary)
    assert "secret" not in page
    assert "source is reviews.csv (1) or reviews.csv (2) or march.csv. Every figure counts only" in page
    assert "row 3 of gone.csv is not applied: 1/2." in page
    assert summary["quotes"][0]["source"] == sources[0]


def test_another_format_version_is_refused():
    with pytest.raises(InputError, match="format version 99"):
        render({**summary_of([]), "format_version": 99})


def test_the_fullest_page_stays_under_5_mb_and_says_that_its_quotes_are_a_sample():
    products = {f"产品 {n} with quite a long name": [] for n in range(20)}
    catalog = Catalog(products, topics={f"topic{n}": [] for n in range(16)})
    summary = summary_of(market(5_000, catalog, reviewed=17, files=13, filler="<很长的评论>" * 50), catalog, catalog)
    page = render(summary)
    assert len(summary["views"]) == 25
    assert 3_000_000 < len(page.encode()) < 5_000_000
    assert len(json.dumps(summary, ensure_ascii=False).encode()) < 5_000_000
    assert f"The quotes are a sample of {len(summary['quotes']):,}," in page


def test_the_same_summary_gives_the_same_page_after_json():
    summary = summary_of(market(200, CATALOG, reviewed=2))
    assert render(json.loads(json.dumps(summary))) == render(summary)
