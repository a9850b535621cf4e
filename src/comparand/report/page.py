"""A summary to one HTML file that needs nothing else, and to the parts from which another page can be made."""

import base64
import hashlib
from functools import cache
from importlib.resources import files

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from comparand.errors import InputError
from comparand.report import formats, links, takeaways
from comparand.report.display import for_display, readable
from comparand.store.selection import OTHER_ASPECTS
from comparand.summary import priorities, quotes, scores, timeline
from comparand.summary.summary import FORMAT_VERSION
from comparand.summary.types import Summary
from comparand.summary.views import MOST_RIVALS, MOST_TOPICS

_STYLES = ("page.css", "answer.css", "charts.css", "quotes.css", "print.css")
# They are joined into one module, and share its names.
_SCRIPTS = ("search.js", "filters.js", "cards.js", "pictures.js", "drawer.js", "page.js")


def render(summary: Summary) -> str:
    """The whole report. Its content security policy admits its own style and script, and no request at all."""
    policy = (
        f"default-src 'none'; style-src {_digest(style())}; script-src {_digest(script())}; "
        "img-src data:; base-uri 'none'; form-action 'none'"
    )
    parts = {"body": body(summary), "style": Markup(style()), "script": Markup(script())}
    title = formats.product_name(for_display({**summary, "quotes": []})["views"][0])
    return _environment().get_template("page.html").render(title=title, policy=policy, **parts)


def body(summary: Summary, *, live: bool = False) -> Markup:
    """The content of the page's `body`, with its quotes as data. `style` and `script` bring it to life.

    A `live` body is the app's: its quotes come from the server, and its advice names the app's controls.
    """
    if (version := summary.get("format_version")) != FORMAT_VERSION:
        raise InputError(f"The summary has format version {version!r}, not {FORMAT_VERSION}. Run `comparand report`.")
    summary = for_display(summary)
    views = [
        {"product": view["product"], "source": view["source"], "pooled": view["pooled"]}
        | {"address": links.address(view), "rivals": [row["rival"] for row in view["rivals"]]}
        for view in summary["views"]
    ]
    data: dict[str, object] = {"views": views, "noTopic": OTHER_ASPECTS, "added": summary["added"]}
    data |= {"comparing": summary["comparing"], "quotes": summary["quotes"]}
    template = _environment().get_template("body.html")
    return Markup(template.render(summary=summary, live=live, data=Markup(quotes.compact_json(data))))


def style() -> str:
    return _joined(_STYLES)


def script() -> str:
    return _joined(_SCRIPTS)


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader("comparand.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {
        "clip": formats.clip,
        "number": formats.number,
        "percent": formats.percent,
        "counted": formats.counted,
        "listed": formats.listed,
        "readable": readable,
        "query": links.query,
        "total": scores.total,
        "lean": scores.lean,
    }
    environment.globals |= {
        "formats": formats,
        "takeaways": takeaways,
        "link": links.link,
        "address": links.address,
        "FEWEST_DECIDED": scores.FEWEST_DECIDED,
        "FEWEST_TO_NAME": takeaways.FEWEST_TO_NAME,
        "FEWEST_LISTED": priorities.FEWEST_LISTED,
        "FEWEST_REVIEWS": timeline.FEWEST_REVIEWS,
        "FEWEST_PERIODS": timeline.FEWEST_PERIODS,
        "FEWEST_DAYS": timeline.FEWEST_DAYS,
        "MOST_RIVALS": MOST_RIVALS,
        "MOST_TOPICS": MOST_TOPICS,
        "WHOLE_REVIEW": quotes.WHOLE_REVIEW,
        "OTHER_ASPECTS": OTHER_ASPECTS,
    }
    return environment


@cache
def _joined(names: tuple[str, ...]) -> str:
    return "\n".join((files("comparand.report") / "assets" / name).read_text(encoding="utf-8") for name in names)


def _digest(source: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(source.encode()).digest()).decode()}'"
