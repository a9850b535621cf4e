"""The app's pages. Each holds its style sheet, so that it also looks right to a browser that lacks the key."""

import base64
import hashlib
from importlib.resources import files

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup
from starlette.responses import HTMLResponse

from comparand.report import page
from comparand.text.markup import without_surrogates

_STYLE = page.style() + (files("comparand.web") / "assets" / "app.css").read_text(encoding="utf-8")
_STYLE_DIGEST = base64.b64encode(hashlib.sha256(_STYLE.encode()).digest()).decode()
POLICY = (
    f"default-src 'none'; script-src 'self'; style-src 'sha256-{_STYLE_DIGEST}'; connect-src 'self'; img-src data:; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
)

_templates = Environment(
    loader=PackageLoader("comparand.web"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)


def render(template: str, **values: object) -> HTMLResponse:
    return HTMLResponse(without_surrogates(_templates.get_template(template).render(values, style=Markup(_STYLE))))
