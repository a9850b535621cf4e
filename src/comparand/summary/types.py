"""The shape of `summary.json`. docs/report.md says what each key means. Dates are ISO strings."""

from typing import Any, Literal, NotRequired, TypedDict

from comparand.summary.scores import Score, Share


class Rated(Score):
    share: Share | None


class Standing(Rated):
    arrived: int
    left: int


class TopicScore(Score):
    topic: str


class RivalScore(Score):
    rival: str


class Rival(Standing):
    rival: str
    reason: TopicScore | None


class Rest(Standing):
    rivals: int


class MentionedTopic(TopicScore):
    words: list[str]


class Topic(MentionedTopic):
    rivals: list[RivalScore]


class Unexplained(Score):
    topics: list[MentionedTopic]


class Version(Score):
    version: str
    reviews: int


class Gain(TypedDict):
    rival: str
    votes: int


class Phrase(TypedDict):
    text: str
    reviews: int


class Priority(TopicScore):
    against: dict[str, int]
    rivals: list[Gain]
    phrases: list[Phrase]


class Priorities(TypedDict):
    fix: list[Priority]
    protect: list[Priority]


class Spike(TypedDict):
    version: str | None
    first: str | None
    reviews: int
    losses: int
    other_reviews: int
    other_losses: int


class Releases(TypedDict):
    topics: list[TopicScore]
    versions: list[Version]
    all_versions: int
    spike: Spike | None


class Period(TypedDict):
    first: str
    last: str
    after_gap: bool
    reviews: int
    competitors: Score
    earlier: Score


class Half(Score):
    first: str
    last: str
    reviews: int
    loss_rate: Share


class Trend(TypedDict):
    unit: str
    periods: list[Period]
    outside: int
    trend: bool
    halves: list[Half] | None
    like_length: list[float] | None
    change: Literal["worse", "better"] | None


class HeadToHead(TypedDict):
    rival: str
    their_reviews: int
    ours: Rated
    theirs: Rated


class StarsRow(Score):
    stars: int
    reviews: int
    comparing: int


class Stars(TypedDict):
    rated: int
    rated_comparing: int
    mean: float | None
    mean_comparing: float | None
    rows: list[StarsRow]


class FileRow(Score):
    source: str | None
    reviews: int


class Files(TypedDict):
    count: int
    rows: list[FileRow]


class Suggestion(TypedDict):
    name: str
    reviews: int


class ScopeView(TypedDict):
    """One entry of the page's picker."""

    product: str | None
    source: str | None
    pooled: bool
    reviews: int
    comparing: int
    first: str | None
    last: str | None
    against: dict[str, Rated]
    rivals: list[Rival]
    unnamed: Standing
    rest: Rest
    unlisted: Suggestion | None
    priorities: Priorities
    topics: list[Topic]
    unexplained: Unexplained
    releases: Releases
    timeline: Trend
    head_to_head: list[HeadToHead]
    stars: Stars
    files: Files


class Passage(TypedDict):
    field: str
    text: str
    cut: list[bool]


class QuotedVote(TypedDict):
    against: str
    rival: str | None
    preferred: str
    switch: str | None
    confidence: float
    corrected: NotRequired[bool]
    topics: dict[str, str]
    marks: list[list[int | str]]
    reasons: NotRequired[list[list[int | str]]]


class Quote(TypedDict):
    source: str | None
    row: int
    product: str | None
    date: str | None
    stars: int | None
    version: str | None
    passages: list[Passage]
    context: dict[str, list[int] | None]
    votes: list[QuotedVote]


class ReviewCounts(TypedDict):
    read: int
    analyzed: int
    skipped: dict[str, int]


class AppliedFilter(TypedDict):
    text: str
    of: int
    since: str | None
    until: str | None
    stars: list[int]
    where: dict[str, list[str]]


class AddedRival(RivalScore):
    product: str | None


class Added(TypedDict):
    sources: list[str]
    files: int
    names: list[str]
    reviews: int
    comparing: int
    first: str | None
    last: str | None
    rivals: list[AddedRival]


class Spelt(TypedDict):
    rival: str
    spellings: dict[str, int]


class SourceFacts(TypedDict):
    source: str
    format: str
    mapping: dict[str, str]
    notes: list[str]


class SecondOpinion(TypedDict):
    model: str
    answered: int
    unusable: int
    unanswered: int
    agreed: int
    compared: int
    votes: dict[str, int]


class Summary(TypedDict):
    format_version: int
    reviews: ReviewCounts
    languages: dict[str, int]
    lengths: bool
    filter: AppliedFilter | None
    added: Added | None
    corrections: int
    notes: list[str]
    products: int
    comparing: int
    votes: Score
    views: list[ScopeView]
    spellings: list[Spelt]
    suggestions: list[Suggestion]
    files: int
    sources: list[SourceFacts]
    model: dict[str, Any]
    llm: SecondOpinion | None
    quotes: list[Quote]
