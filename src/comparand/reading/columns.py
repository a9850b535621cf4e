"""Choosing the column for each part of a review: by the options, then by name and content together."""

import re
from dataclasses import dataclass, field
from datetime import date

from comparand.reading.cells import is_code, is_wording, read_language, read_rating, word_count
from comparand.reading.dates import DayAndMonth, read_date
from comparand.reading.names import ROLES, STRONG, is_bare_name, is_column_name, is_rendering, may_hold, name_score
from comparand.reading.options import ReadOptions
from comparand.reading.refusals import UnusableError, listed
from comparand.reading.samples import Column, is_category
from comparand.reading.tables import Table

WORDED_ROLES = ("text", "title", "pros", "cons")
ID_IN_LINK = re.compile(r"[?&#]review_?id=([^&#\s]+)", re.IGNORECASE)

_TOO_CLOSE = 1
_PROSE_WORDS = 2.5
_UNFIT = -20
_MOST_CATEGORIES = 30
_FORUM_FIELDS = re.compile(r"reddit|karma|vote_?ratio|num_?comm|comms|created_utc|\b(ups|parent|post_?id)$", re.I)
_PLACE_KEY = re.compile(r"(place|business|google|gmap)[\W_]?id$|^(?:cid|location_?id|url|link)$|address$", re.I)
_RESPONSE = re.compile("response|respuesta|resposta|réponse|antwort", re.IGNORECASE)


@dataclass
class Choice:
    columns: dict[str, str] = field(default_factory=dict)
    fallbacks: list[str] = field(default_factory=list)
    """For the records in which the text is empty: its other languages, and its other names."""
    edited: str | None = None
    """The date on which a review was rewritten."""
    categories: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


def choose_columns(table: Table, options: ReadOptions) -> Choice:
    """The column for each role that has one."""
    given = options.columns()
    columns = {name: Column(table, name) for name in table.columns}
    if not _has_replies(list(columns.values())):
        columns = {name: Column(table, name, _RESPONSE.sub("Survey", name)) for name in table.columns}
    chosen = {role: columns[found] for role, name in given.items() if (found := _find(table, role, name)) is not None}

    def free() -> list[Column]:
        return [column for column in columns.values() if column not in chosen.values()]

    def take(role: str, column: Column | None) -> None:
        if column is not None and role not in given and role not in chosen:
            chosen[role] = column

    if not _ranked("product", free(), chosen):
        take("product", _place(free()))
    for role in ROLES:
        if role not in given:
            take(role, _text(free(), chosen) if role == "text" else next(iter(_ranked(role, free(), chosen)), None))
    take("title", next((each for each in free() if "text" in chosen and _is_headline(each, chosen["text"])), None))
    take("date", _dates_by_content(free()))
    take("rating", _ratings_by_content(free(), table.has_header))
    text = next((chosen[role] for role in WORDED_ROLES if role in chosen), None)
    if text and "id" in chosen and "id" not in given and _is_shared(chosen["id"], text):
        del chosen["id"]
    take("id", next((column for column in free() if column.mostly(ID_IN_LINK.search)), None))

    choice = Choice({role: chosen[role].name for role in (*WORDED_ROLES, *ROLES) if role in chosen})
    if "text" in chosen and "text" not in given:
        choice.fallbacks = [each.name for each in _ranked("text", free(), chosen) if _stands_in(each, chosen["text"])]
    if "date" in chosen and "date" not in given:
        choice.edited = next((each.name for each in free() if _is_rewrite(each, chosen["date"], free())), None)
    others = free() + ([chosen["language"]] if "language" in chosen else [])
    choice.categories = [each.name for each in others if table.has_header and is_category(each)][:_MOST_CATEGORIES]
    if "product" not in {*given, *chosen} and (codes := [each.name for each in free() if _holds_product_codes(each)]):
        choice.notes.append(
            f"Column {listed(codes[:1])} holds codes, not product names, and is not used. "
            "See the product option and the product-column option."
        )
    unread = [each.name for each in _prose(free()) if each.wording >= 5 and each.name not in choice.fallbacks]
    if unread and "text" not in given:
        choice.notes.append(f"Text in other columns is not read: {listed(unread)}. See the text-column option.")
    return choice


def _has_replies(columns: list[Column]) -> bool:
    """Whether a "Response" is a company's to the review beside it, and not a respondent's to a survey."""
    has_text = any(name_score(role, each.label) for each in columns for role in ("text", "pros")) or _prose(columns)
    return bool(has_text) and any(_RESPONSE.search(each.name) and each.wording > 1 for each in columns)


def _find(table: Table, role: str, name: str) -> str | None:
    """The column that an option names."""
    folded = name.strip().casefold()
    if name in table.columns:
        return name
    if folded == "none" or not table.columns:
        return None
    if same := [column for column in table.columns if column.casefold() == folded]:
        return same[0]
    if folded.isdecimal() and len(folded) < 6 and 1 <= int(folded) <= len(table.columns):
        return table.columns[int(folded) - 1]
    if len(nested := [column for column in table.columns if folded in column.casefold().split(".")]) == 1:
        return nested[0]
    raise UnusableError(
        f"has no column {name!r} for the {role}. Its columns are: {listed(table.columns)}.", f"{role}_column"
    )


def _ranked(role: str, columns: list[Column], chosen: dict[str, Column]) -> dict[Column, float]:
    """The columns that are named for a role and fit it, with their scores, best first."""
    # Beside "Review Content", "Comment Content" and "Comment Date" are the shop's.
    has_reviews = sum("review" in each.words and len(each.words) > 1 for each in (*columns, *chosen.values())) > 1
    shops = [each for each in columns if has_reviews and {"comment"} < each.words and "review" not in each.words]
    if "text" in chosen and "comment" not in chosen["text"].words:
        shops += [each for each in columns if each.name.startswith("comment.")]
    scores = {
        column: fit + _content_score(role, column, fit, columns, chosen) - 4 * (column in shops)
        for column in columns
        if (fit := name_score(role, column.label))
    }
    return {column: scores[column] for column in sorted(scores, key=lambda each: -scores[each]) if scores[column] > 0}


def _content_score(role: str, column: Column, fit: int, columns: list[Column], chosen: dict[str, Column]) -> float:
    """What a column's values take off the score of its name."""
    if not column.values:
        return -6 if fit > STRONG or role not in WORDED_ROLES else _UNFIT
    # A column that is plainly named for dates or ratings is kept, so that its unreadable values are reported.
    misfit = -8 if fit > STRONG and (role in WORDED_ROLES or column.wording < 5) else _UNFIT
    if role in WORDED_ROLES:
        if not column.mostly(is_wording):
            return misfit if any(map(is_wording, column.values)) else _UNFIT
        if role == "text" and column.reads_as_replies:
            return -7
        if role == "title" and not _is_rated(columns) and "text" in chosen and _is_shared(column, chosen["text"]):
            return _UNFIT  # a thread's or a video's
        return -5 if len(column.values) > 1 == len(set(column.values)) else -3 * (column.wording <= 1)
    if role == "date":
        return -_date_doubt(column) if column.mostly(read_date) else misfit
    if role == "rating":
        is_probability = "score" in column.words and column.mostly(lambda value: value.startswith("0."))
        if is_probability or (column.words == {"score"} and _counts_votes(column, [*columns, *chosen.values()])):
            return _UNFIT
        goes_with_text = "text" in chosen and bool(column.words & chosen["text"].words)
        return 0.5 * goes_with_text if column.mostly(lambda value: _rates_up_to(10, value)) else misfit
    if role == "product":
        is_a_name = not column.mostly(is_code) and (column.mostly(is_wording) or fit > STRONG)
        return 0 if is_a_name and not column.mostly(lambda value: "://" in value) else _UNFIT
    if role == "language":
        text = chosen.get("text")
        if not column.mostly(read_language) or (text and "translation" in text.words):
            return _UNFIT
        parent = column.name.rpartition(".")[0]
        return 3 * bool(text and parent and text.name.startswith(f"{parent}.")) + is_rendering(column.name)
    return 0


def _date_doubt(column: Column) -> float:
    days = set(map(read_date, column.values))
    is_ambiguous = any(isinstance(day, DayAndMonth) for day in days)
    is_one_day = len(days) == 1 < len(column.values)  # as when a service stored the reviews
    is_first_draft = "original" in column.name.lower()
    return 0.5 * (is_ambiguous + is_first_draft) + 2.5 * is_one_day + 2 * (not column.is_mostly_filled)


def _text(columns: list[Column], chosen: dict[str, Column]) -> Column | None:
    named = _ranked("text", columns, chosen)
    best = _settled([column for column in named if max(named.values()) - named[column] <= _TOO_CLOSE])
    is_loosely_named = best is not None and name_score("text", best.label) <= STRONG
    if chosen.keys() & {"pros", "cons"}:
        return None if best and is_loosely_named and best.wording < _PROSE_WORDS else best
    if best is None and len(columns) == 1 and may_hold("text", columns[0].label) and columns[0].mostly(is_wording):
        return columns[0]
    prose = _prose(columns)
    if best is not None:
        # Prose in most rows overrules a name over nothing or over labels, and a loose name over far fewer words.
        if not is_loosely_named and best.wording > 1:
            prose = [each for each in prose if _is_headline(best, each) and is_column_name(each.label, "text")]
        prose = [each for each in prose if not (name_score("text", each.label) and is_rendering(each.name))]
        prose = [each for each in prose if each.wording > 2 * best.wording + 2 and each.is_mostly_filled]
    most = max((column.wording for column in prose), default=0)
    return _settled([column for column in prose if 2 * column.wording > most]) or best


def _is_headline(column: Column, text: Column) -> bool:
    """Whether a column named "review" holds a few words, beside the review itself."""
    return column.words == {"review"} and 1 < column.wording <= 3 and text.wording > 2 * column.wording + 2


def _stands_in(column: Column, text: Column) -> bool:
    """Whether a column holds the text in another language, or for the other records, as `selftext` does for `body`."""
    may_be_reply = "comment" in column.words - text.words or column.reads_as_replies
    is_other_name = column.complements(text) and column.wording > 1 and not may_be_reply
    return is_other_name or is_rendering(column.name) or is_rendering(text.name)


def _prose(columns: list[Column]) -> list[Column]:
    wordy = (column for column in columns if may_hold("text", column.label) and column.wording >= _PROSE_WORDS)
    return [column for column in wordy if not column.reads_as_replies]


def _settled(rivals: list[Column]) -> Column | None:
    """The review among columns that fit equally well."""
    # Only some reviews have a reply or a translation.
    most = max((len(column.filled) for column in rivals), default=0)
    rivals = [column for column in rivals if len(column.filled) >= 0.6 * most]
    plain = [column for column in rivals if not is_rendering(column.name)]
    if any(other.values != plain[0].values and not other.complements(plain[0]) for other in plain):
        names = listed([column.name for column in plain])
        raise UnusableError(f"has more than one column that could be the review: {names}.", "text_column")
    return max(plain or rivals, key=lambda each: (len(each.filled), each.name.lower().endswith("en")), default=None)


def _place(columns: list[Column]) -> Column | None:
    """A bare `title` or `name` that goes with a place's id, address or link, as in exports from maps."""
    keys = {each: found[1] for each in columns if (found := _PLACE_KEY.search(each.name))}
    has_author = any("person" in each.words and each.words <= {"person", "name", "title"} for each in columns)
    for column in sorted(columns, key=lambda each: "title" not in each.words):
        for key in keys if is_bare_name(column.name) and column.mostly(is_wording) else ():
            pairs = [pair for pair in zip(key.cells, column.cells, strict=True) if all(pair)]
            places = {place for place, _ in pairs}
            is_sure = keys[key] and (len(places) < len(pairs) or has_author or "title" in column.words)
            repeats = _is_rated(columns) and 2 * len(places) <= len(pairs)
            if len(set(pairs)) == len(places) > 0 and (is_sure or repeats):
                return column
    return None


def _is_rewrite(column: Column, first: Column, columns: list[Column]) -> bool:
    """Whether a column dates the reviewers' own edits, and not a service's visits or the replies."""
    if not name_score("date", column.label) or not any(map(read_date, column.values)):
        return False
    if column.words.isdisjoint(("updated", "edited")):
        return column.complements(first)  # the date's other name
    if "review" in column.words:  # Play Console's own field, though a reply often comes on the day of the edit
        return True
    later = {row: day for row, day in enumerate(column.days) if day and day != first.days[row]}
    replies = [each for each in columns if each.words & {"reply", "answer", "comment"} and each is not column]
    reply_dates = [each for each in replies if each.words & {"date", "time", "at"}]
    if later and any(all(reply.days[row] == day for row, day in later.items()) for reply in reply_dates):
        return False
    are_few_and_spread = 2 * len(later) <= len(column.days) and (len(later) < 3 or len(set(later.values())) > 1)
    pairs = [(old, new) for old, new in zip(first.days, column.days, strict=True) if type(old) is date is type(new)]
    rewrites = [new for old, new in pairs if (new - old).days > 365]
    are_late_and_spread = 2 * len(rewrites) > len(later) and (max(rewrites) - min(rewrites)).days > 30
    return "edited" in column.words or are_few_and_spread or are_late_and_spread


def _dates_by_content(columns: list[Column]) -> Column | None:
    def is_date(value: str) -> bool:  # bare numbers could be anything, and 8.9.14 is a version
        is_shaped_so = ("19" in value or "20" in value) and 8 <= len(value) <= 35 and word_count(value) < 7
        return is_shaped_so and not value.isdigit() and bool(read_date(value))

    return next((column for column in columns if may_hold("date", column.name) and column.mostly(is_date)), None)


def _rates_up_to(highest: int, value: str) -> bool:
    rating = read_rating(value)
    return rating is not None and rating <= highest


def _counts_votes(score: Column, columns: list[Column]) -> bool:
    """Whether a bare `score` is a forum's upvotes: it stands beside a forum's fields, or fits no scale."""
    numbers = sorted(int(value) for value in score.filled if re.fullmatch(r"-?\d{1,9}", value))
    is_off_scale = bool(numbers) and (
        numbers[0] < 0 or numbers[-1] > 100 or numbers[-1] > 10 >= numbers[len(numbers) // 4]
    )
    is_stray = len(numbers) > 20 and sum(not 0 <= number <= 5 for number in numbers) <= len(numbers) / 50
    return (is_off_scale and not is_stray) or any(_FORUM_FIELDS.search(column.name) for column in columns)


def _ratings_by_content(columns: list[Column], has_header: bool) -> Column | None:
    def fits(column: Column) -> bool:
        values = column.values
        counts_rows = len(values) > 2 and values in ([str(n + first) for n in range(len(values))] for first in (0, 1))
        if counts_rows or not all(len(value) < 25 and _rates_up_to(5, value) for value in values):
            return False
        says_stars = column.mostly(lambda value: re.search("out of|star|stern|estrel|étoile|[★星]", value.lower()))
        return says_stars or (not has_header and column.mostly(lambda value: len(value) < 4 and read_rating(value)))

    found = [column for column in columns if may_hold("rating", column.name) and column.wording < 5 and fits(column)]
    return found[0] if len(found) == 1 else None


def _is_rated(columns: list[Column]) -> bool:
    return any(column.words & {"rating", "stars"} for column in columns)


def _is_shared(ids: Column, texts: Column) -> bool:
    """Whether many different reviews have the same id or title, which then is the product's or the thread's."""
    return 2 * len(set(ids.values)) < min(len(set(texts.values)), len(ids.values))


def _holds_product_codes(column: Column) -> bool:
    subjects = {"product", "app", "code"}
    return bool(column.words & subjects) and column.words <= subjects | {"id", "name"} and column.mostly(is_code)
