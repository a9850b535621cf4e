"""The page's links: figures that open their quotes, and the addresses of views and sections."""

import re
from collections.abc import Mapping
from urllib.parse import quote

from markupsafe import Markup

from comparand.summary.types import ScopeView

# Only what a query string cannot hold is escaped. A Chinese name would otherwise grow threefold in each of its links.
_RESERVED = re.compile(r"[\s\x00-\x1f&=+%#?]")


def query(conditions: Mapping[str, object]) -> str:
    """Conditions as `assets/filters.js` reads them: "rival=Bopbox&preferred=OTHER"."""
    values = {key: "" if value is None else str(value) for key, value in conditions.items()}
    return "&".join(f"{key}={_RESERVED.sub(lambda match: quote(match[0]), value)}" for key, value in values.items())


def link(count: int, where: Mapping[str, object], **more: object) -> Markup:
    """A count, as a button that opens the quotes of its votes."""
    if not count:
        return Markup("<i>0</i>")
    return Markup('<button data-q="{}">{:,}</button>').format(query({**where, **more}), count)


def address(view: ScopeView, **more: object) -> str:
    """What stands after "#" for a view. It names the view, so a link still holds when the run has grown."""
    names = {"all": "products" if view["pooled"] else None, "product": view["product"], "file": view["source"]}
    return query({**{key: name for key, name in names.items() if name}, **more})
