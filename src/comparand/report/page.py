"""A summary to one HTML file."""

import html
import json
from typing import Any


def render(summary: dict[str, Any]) -> str:
    return f"<!doctype html><meta charset=utf-8><pre>{html.escape(json.dumps(summary, indent=1))}</pre>"
