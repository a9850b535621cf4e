"""Every sentence that the page generates, on random runs, is held to the tables that it shows.

A sentence that no rule here knows fails the test, so a new claim needs a new rule.
"""

import datetime
import html
import math
import random
import re
from collections import Counter

import pytest
from summary.invented import NEITHER, THEM, US, because, plain, said, summary_of

from comparand.catalog.catalog import Catalog
from comparand.records import Switch
from comparand.report.page import render

RIVALS = ["Tunely", "Bopbox", "Hummr", "Jamjar"]
TOPICS = ["ads", "price", "sound", "support", "search"]
CATALOG = Catalog({name: [] for name in RIVALS}, topics={topic: [] for topic in TOPICS})
US_IN_WORDS = r"(?:us|Tunely|Bopbox|the reviewed product)"
RULES = {}


def random_run(seed):
    """Reviews whose number, leanings, lengths and drift all depend on the seed."""
    chance = random.Random(seed)
    size, products = chance.choice([6, 25, 90, 400, 900, 900]), RIVALS[: chance.choice([1, 1, 2])]
    counterparts = {name: chance.random() ** 2 for name in [*RIVALS, "others", "earlier"]}
    odds = {name: chance.choice([0.1, 0.3, 0.5, 0.7, 0.9]) for name in counterparts}
    rates, padded = [chance.choice([0.15, 0.6]) for _ in range(2)], chance.random() < 0.3
    bad_version, grumpy = chance.choice([None, "1.1"]), chance.choice([1, 3, 5])
    findings = []
    for row in range(size):
        day, product = chance.randrange(240), chance.choice(products)
        date = datetime.date(2024, 1, 1) + datetime.timedelta(day)
        fields = {"row": row, "product": product, "date": date, "version": f"1.{day // 60}"}
        findings += plain(4 * (padded and day >= 120), text="Fine.", rating=5, **fields)
        name = chance.choices(*zip(*counterparts.items(), strict=True))[0]
        winner = NEITHER if chance.random() < 0.1 else US if chance.random() < odds[name] else THEM
        if fields["version"] == bad_version and chance.random() < 0.4:
            name, winner = "earlier", THEM
        elif name == product or chance.random() > rates[day >= 120]:
            findings += plain(1, text="Nothing to add. " * 8, rating=chance.randint(1, 5), **fields)
            continue
        topics = set(chance.choices(TOPICS, [8, 4, 4, 1, 1], k=chance.randrange(3)))
        text = f"{name} {' '.join(sorted(topics))}".ljust(120, ".")
        switch, rating = chance.choice([None, None, *Switch]), chance.choice([grumpy, grumpy, 2, 4])
        findings.append(
            because(said(text, name, winner, switch=switch, rating=rating, **fields), **{t: t for t in topics})
        )
    return findings


def text_of(markup):
    return " ".join(html.unescape(re.sub(r"<[^>]+>", "", markup)).split())


def numbers(text):
    return [float(each.replace(",", "")) for each in re.findall(r"\d[\d,]*(?:\.\d+)?", text)]


def names(listed):
    return re.split(r", | and ", listed)


def clear(ahead, behind, level=0.06):
    """An exact sign test. The page's approximation may differ from it a little."""
    size = int(ahead + behind)
    return ahead > behind and 2 * sum(math.comb(size, k) for k in range(int(behind) + 1)) / 2**size < level


class Shown:
    """One view of the page, as its reader has it."""

    def __init__(self, article):
        self.plots = dict(re.findall(r'<figure class="plot"><figcaption><h3>(.*?)</h3>(.*?)</figure>', article, re.S))
        claims = re.findall(r'<h1>.*?</h1>|<p class="(?:lede|next|takeaway)">.*?</p>', article, re.S)
        self.sentences = [each for claim in claims for each in re.split(r"(?<=\.) (?=[A-Z])", text_of(claim))]
        self.product = re.search(r'data-name="(.*?)"', article)[1]
        # Votes, losses, wins, neither.
        self.rivals = self.table("Votes by rival")
        self.named = {name: row for name, row in self.rivals.items() if name in RIVALS}
        self.topics = self.table("Votes on competitors, by topic")
        self.switches = self.table("Stated switches")
        self.stars = self.table("Ratings of the reviews that compare")
        self.trend = self.table("Votes on competitors, over time")
        self.releases = self.table("Votes on earlier versions, over time")
        self.rival = None

    def table(self, title):
        markup = re.sub(
            r"<svg.*?</svg>|<small>.*?</small>|<thead>.*?</thead>", "", self.plots.get(title, ""), flags=re.S
        )
        rows = [re.findall(r"<t[hd].*?</t[hd]>", row, re.S) for row in re.findall(r"<tr.*?</tr>", markup, re.S)]
        return {text_of(first): numbers(" ".join(map(text_of, cells))) for first, *cells in rows}

    def row(self, name):
        return self.rivals[name[0].upper() + name[1:]]

    def cells(self, rival):
        """For each topic, the losses and wins against one rival."""
        rows = re.findall(r"<tr.*?</tr>", self.plots.get("Topics, rival by rival", ""), re.S)
        head, *body = [list(map(text_of, re.findall(r"<t[hd].*?</t[hd]>", row, re.S))) for row in rows] or [[]]
        return {row[0]: numbers(row[head.index(rival)]) or [0, 0] for row in body} if rival in head else {}

    def ranking(self, verb):
        items = re.findall(
            r'<h4>(.*?)</h4>.*?class="votes">(.*?)</p>', self.plots.get(f"Topics by votes {verb}", ""), re.S
        )
        return {topic: numbers(text_of(votes)) for topic, votes in items}


def rule(pattern):
    return lambda check: RULES.setdefault(re.compile(pattern), check)


@rule(
    r"(?:\w+ is compared most with|Across 2 products, the rivals? compared most (?:is|are)) (.+?)"
    r"(?:, and (usually wins|usually loses|is ahead|is behind))?"
)
def headline(shown, leaders, claim):
    most = max(row[0] for row in shown.named.values())
    assert most >= 5
    assert names(leaders) == [name for name, row in shown.named.items() if row[0] == most]
    assert shown.product not in leaders
    if claim:
        votes, losses, wins, *_ = shown.named[leaders]
        assert wins + losses >= 20
        assert clear(wins, losses) if claim in ("usually wins", "is ahead") else clear(losses, wins)
        assert claim.startswith("usually") == (2 * max(wins, losses) > votes)


@rule(r"Too few reviews name a rival to say which one matters most|No named rival has more than (\d) votes?\.")
def too_few(shown, most):
    assert 0 < max(row[0] for row in shown.named.values()) <= int(most or 4) < 5


@rule(r"No review compares .+ with a named rival")
def no_rival(shown):
    assert not shown.named


@rule(r"No comparisons found|Of \d+ reviews?, none compares .*")
def nothing(shown):
    assert not shown.plots


@rule(
    rf"(?:Of \S+ reviews?, )?(\d+) compares? {US_IN_WORDS} with (\w+): (\d+) prefers? \2, "
    r"(\d+) prefers? .+, (\d+) neither\."
)
def contest(shown, votes, rival, *split):
    assert shown.named[rival][:4] == list(map(int, (votes, *split)))
    shown.rival = rival


@rule(r"Of \S+ reviews?, (\d+) compares? .+ with unnamed competitors, and (\d+) with an earlier version\.")
def unnamed(shown, others, earlier):
    assert shown.rivals.get("Unnamed competitors", [0])[0] == int(others)


@rule(r"Top stated reasons? for (.+): (.+) \((\d+) votes(?: each)?\)\.")
def reason(shown, side, topics, votes):
    counts = {topic: cell[side != shown.rival] for topic, cell in shown.cells(shown.rival).items()}
    assert max(counts.values()) == int(votes) >= 5
    assert set(names(topics)) == {topic for topic in counts if counts[topic] == int(votes)}
    _, losses, wins, *_ = shown.named[shown.rival]
    assert (side == shown.rival) == (losses >= wins)


@rule(r"Too few of them give the same reason to name one\.")
def no_reason(shown):
    _, losses, wins, *_ = shown.named[shown.rival]
    assert all(cell[wins > losses] < 5 for cell in shown.cells(shown.rival).values())


@rule(r"We lose to (.+)\.|Reviewers prefer (?!the product)(.+) to the product that they review\.")
def losing(shown, ours, pooled):
    assert bool(pooled) == (shown.product == "All products together")
    assert all(clear(*shown.row(name)[1:3]) for name in names(ours or pooled))


@rule(r"We beat (.+)\.|Reviewers prefer the product that they review to (.+)\.")
def winning(shown, ours, pooled):
    assert all(clear(*shown.row(name)[2:0:-1]) for name in names(ours or pooled))


@rule(r"There is no clear winner against (.+)\.")
def level(shown, rivals):
    assert not any(clear(*sorted(shown.row(name)[1:3], reverse=True), level=0.04) for name in names(rivals))


@rule(r"The rest have too few votes to call\.|No contest has enough votes to call\.")
def uncalled(shown):
    called = " ".join(each for each in shown.sentences if re.match("We |Reviewers prefer|There is no clear", each))
    rest = [row for name, row in shown.rivals.items() if name.lower() not in called.lower()]
    assert rest
    assert all(losses + wins < 20 for _, losses, wins, *_ in rest)


@rule(r"No review compares .+ with a competitor.*")
def no_competitor(shown):
    assert not shown.rivals


@rule(
    r"(?:The most votes are|Of the topics that win more votes than they lose, the most are) "
    r"(\w+) on (.+): (\d+)(?: each)?\."
)
def priority(shown, verb, topics, votes):
    ranking = shown.ranking(verb)
    counts = [count for count, _ in ranking.values()]
    assert counts == sorted(counts, reverse=True)
    assert counts[0] == int(votes) >= 5
    assert names(topics) == [topic for topic in ranking if ranking[topic][0] == counts[0]]
    assert all(row[verb == "won"] <= counts[0] for row in shown.topics.values()) or verb == "won"
    assert verb == "lost" or all(won > lost for won, lost in ranking.values())


@rule(r"That topic wins more than it loses: (\d+)\.")
def also_a_strength(shown, wins):
    lost, won = next(iter(shown.ranking("lost").values()))
    assert lost < won == int(wins)


@rule(r"No topic (loses|wins) 5 votes or more.* so there is too little to rank\.")
def no_priority(shown, verb):
    assert not shown.ranking("lost" if verb == "loses" else "won")
    assert verb == "wins" or all(losses < 5 for losses, *_ in shown.topics.values())


@rule(r"(Competitors|We|The reviewed product) clearly leads? on (.+)\.")
def lead(shown, who, topics):
    for topic in names(topics):
        losses, wins, _ = shown.topics[topic]
        assert clear(losses, wins) if who == "Competitors" else clear(wins, losses)


@rule(r"Neither side clearly leads on any topic shown\.|No vote on a competitor gives a reason\.")
def no_lead(shown):
    assert not any(clear(*sorted(row[:2], reverse=True), level=0.03) for row in shown.topics.values())


@rule(
    r"Reviewers state (\d+) switch(?:es)? to a competitor, made or threatened, and (\d+) to .+"
    r"|No review states a switch .*"
)
def switches(shown, left, arrived):
    assert [sum(row[way] for row in shown.switches.values()) for way in (0, 1)] == [int(left or 0), int(arrived or 0)]


@rule(r"(\w+) is named most by those who leave\.")
def destination(shown, rival):
    others = [row[0] for name, row in shown.switches.items() if name in RIVALS and name != rival]
    assert shown.switches[rival][0] > max([4, *others])


@rule(
    r"(\d+) reviews? compares? .+ a sibling model: (\d+) prefers? the other, (\d+) prefers? this one, (\d+) neither\."
)
def earlier(shown, votes, *split):
    versions = shown.table("Votes on earlier versions, by the version reviewed")
    assert [sum(row[side] for row in versions.values()) for side in (1, 2, 3)] == list(map(int, split))
    assert int(votes) == sum(map(int, split))


@rule(r"Regret stands out (?:on version (\S+)|.+): (\S+) in 100 reviews, against (\S+) .+")
def spike(shown, version, here, elsewhere):
    versions = shown.table("Votes on earlier versions, by the version reviewed")
    rows = [row[:2] for row in versions.values()]
    if not version:
        rows = list(zip(shown.releases["Reviews"], shown.releases["Prefer earlier"], strict=True))
    reviews, losses = map(sum, zip(*rows, strict=True))
    candidates = [versions[version][:2]] if version else rows
    rates = [(100 * lost / size, 100 * (losses - lost) / (reviews - size)) for size, lost in candidates if lost >= 5]
    assert pytest.approx((float(here), float(elsewhere)), abs=0.051) in rates
    assert float(here) >= 2 * float(elsewhere) - 0.2


@rule(r"No review compares .+ with an earlier version\.")
def no_earlier(shown):
    assert not shown.releases


@rule(
    r"(?:Reviews prefer a competitor (more|less) often than they did|No clear change): (\S+) votes for a competitor "
    r"per 100 reviews since .+ \((\S+) in (\S+)\), against (\S+) before \((\S+) in (\S+)\)\."
)
def trend(shown, way, *figures):
    after, lost_after, size_after, before, lost_before, size_before = numbers(" ".join(figures))
    reviews, losses = shown.trend["Reviews"], shown.trend.get("Prefer them") or shown.trend["Prefer rival"]
    cut = next(cut for cut in range(len(reviews)) if sum(reviews[:cut]) == size_before)
    assert (sum(losses[:cut]), sum(losses[cut:]), sum(reviews[cut:])) == (lost_before, lost_after, size_after)
    assert (after, before) == pytest.approx((100 * lost_after / size_after, 100 * lost_before / size_before), abs=0.051)
    if way:
        assert (after > before) == (way == "more")
        assert any(each.startswith("That holds") for each in shown.sentences)


@rule(r"That holds among reviews of like length: (\S+) against (\S+)\.")
def like_length(shown, after, before):
    worse = any("competitor more often" in each for each in shown.sentences)
    assert float(after) > 1.15 * float(before) if worse else float(before) > 1.15 * float(after)


@rule(r"No clear change among reviews of like length: .+|The chart counts all reviews, .+|There are too few votes .+")
def no_change(shown):
    assert shown.trend
    assert not any("than they did" in each for each in shown.sentences)


@rule(r"The dates \(.+\) are too few for a trend\.")
def no_trend(shown):
    assert not shown.trend


@rule(r"Those who compare are (.+) than most: (\S+) stars on average, against (\S+) in all reviews\.")
def mood(shown, how, *means):
    rows = [(int(label[0]), row) for label, row in shown.stars.items()]
    true = [sum(stars * row[at] for stars, row in rows) / sum(row[at] for _, row in rows) for at in (0, 1)]
    assert list(map(float, means)) == pytest.approx(true, abs=0.056)
    assert {"less happy": true[1] - true[0], "happier": true[0] - true[1]}.get(how, 1) >= 0.29


@rule(r"Too few comparing reviews have a rating to tell\.")
def no_mood(shown):
    assert sum(row[0] for row in shown.stars.values()) < 20


@rule(r"Of (\d+) rated votes? for a competitor, (\d+) comes? with (\d) stars(?: or more)?\.")
def contented(shown, votes, happy, least):
    assert sum(row[2] for row in shown.stars.values()) == int(votes)
    assert sum(row[2] for label, row in shown.stars.items() if label[0] >= least) == int(happy)


@rule(r"Of \S+ reviews? of (\w+), (\d+) compares? it with us: (\d+) for \1, (\d+) for us, (\d+) neither\.")
def theirs(shown, rival, votes, *split):
    assert list(shown.table("Head to head").values())[-1][1:4] == list(map(int, split))
    assert int(votes) == sum(map(int, split))


@rule(
    r"No (?:version|version or \w+|\w+) clearly stands out among reviews of like length\.|Pick one product to see .+"
    r"|These reviews are all of one product\.|No review (?:of another product here|compares this product) .+"
)
def no_figure(shown):
    """These say that there is nothing to claim."""


def test_every_sentence_agrees_with_its_table():
    used = Counter()
    for seed in range(24):
        page = render(summary_of(random_run(seed), CATALOG, CATALOG))
        for shown in map(Shown, re.findall(r"<article.*?</article>", page, re.S)):
            for sentence in shown.sentences:
                found = [(check, match) for pattern, check in RULES.items() if (match := pattern.fullmatch(sentence))]
                assert found, f"Seed {seed}: no rule knows {sentence!r}"
                check, match = found[0]
                check(shown, *match.groups())
                used[check] += 1
    assert [check.__name__ for check in RULES.values() if not used[check]] == []
