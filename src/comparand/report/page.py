"""A summary to one HTML file that needs nothing else."""

import base64
import hashlib
from functools import cache
from importlib.resources import files
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from comparand.errors import InputError
from comparand.report import formats, takeaways
from comparand.report.links import Links
from comparand.store.selection import OTHER_ASPECTS
from comparand.summary import scores, timeline
from comparand.summary.quotes import compact_json
from comparand.summary.summary import FORMAT_VERSION

_STYLES = ("page.css", "charts.css", "quotes.css", "print.css")
_SCRIPTS = ("filters.js", "cards.js", "page.js")


def render(summary: dict[str, Any]) -> str:
    """The whole report. Its content security policy admits its own style and script, and no request at all."""
    if (version := summary.get("format_version")) != FORMAT_VERSION:
        raise InputError(f"The summary has format version {version!r}, not {FORMAT_VERSION}. Run `comparand report`.")
    style, script = _inlined(_STYLES), _inlined(_SCRIPTS)
    policy = (
        f"default-src 'none'; style-src {_digest(style)}; script-src {_digest(script)}; "
        "img-src data:; base-uri 'none'; form-action 'none'"
    )
    links = Links()
    body = _environment().get_template("body.html").render(summary=summary, link=links)
    scopes = [
        {key: view[key] for key in ("product", "source", "pooled")}
        | {"rivals": [row["rival"] for row in view["rivals"]]}
        for view in summary["views"]
    ]
    data = {"names": links.names, "views": scopes, "comparing": summary["comparing"], "quotes": summary["quotes"]}
    parts = {"style": style, "script": script, "body": body, "data": compact_json(data)}
    page = _environment().get_template("page.html")
    return page.render(summary=summary, policy=policy, **{name: Markup(part) for name, part in parts.items()})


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
        "total": scores.total,
        "lean": scores.lean,
        "added": scores.added,
    }
    environment.globals |= {
        "formats": formats,
        "takeaways": takeaways,
        "FEWEST_DECIDED": scores.FEWEST_DECIDED,
        "FEWEST_REVIEWS": timeline.FEWEST_REVIEWS,
        "FEWEST_PERIODS": timeline.FEWEST_PERIODS,
        "FEWEST_DAYS": timeline.FEWEST_DAYS,
        "OTHER_ASPECTS": OTHER_ASPECTS,
    }
    return environment


def _inlined(names: tuple[str, ...]) -> str:
    return "\n".join((files("comparand.report") / "assets" / name).read_text(encoding="utf-8") for name in names)


def _digest(source: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(source.encode()).digest()).decode()}'"
