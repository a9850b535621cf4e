from collections.abc import Callable
from pathlib import Path
from typing import Any

import pytest

from comparand.reading.reader import ReadOptions, ReviewFile


@pytest.fixture
def opened(tmp_path: Path) -> Callable[..., ReviewFile]:
    """Opens content as a file whose name says nothing of its format."""

    def open_content(content: str | bytes, **options: Any) -> ReviewFile:
        path = tmp_path / "export"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return ReviewFile(path, ReadOptions(**options), source="export")

    return open_content
