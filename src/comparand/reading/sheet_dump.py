"""A script that writes a workbook's rows to stdout as JSON Lines.

calamine aborts its process when a damaged or sparse sheet asks for too much memory, so it runs in one of its own.
Arguments: the path, a sheet's position or "all", and the most rows to give of each sheet.
Each sheet begins with an object that describes it, and a failure ends the output with {"error": cause}.
"""

import json
import sys
from contextlib import suppress
from itertools import islice
from pathlib import Path

MEMORY_LIMIT = 4 << 30


def _limit_memory() -> None:
    if sys.platform != "win32":
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        with suppress(ValueError, OSError):  # a lower limit is in force already
            resource.setrlimit(resource.RLIMIT_DATA, (MEMORY_LIMIT, MEMORY_LIMIT))


def _write(value: object) -> None:
    sys.stdout.write(json.dumps(value, default=str) + "\n")


def _dump(path: str, wanted: str, most_rows: int) -> None:
    from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

    try:
        with Path(path).open("rb") as file:  # given a path, calamine goes by its extension
            workbook = CalamineWorkbook.from_filelike(file)
        for position, about in enumerate(workbook.sheets_metadata):
            if wanted not in ("all", str(position)) or about.typ != SheetTypeEnum.WorkSheet:
                continue
            sheet = workbook.get_sheet_by_index(position)
            visible = about.visible == SheetVisibleEnum.Visible
            _write({"position": position, "name": about.name, "visible": visible, "height": sheet.height})
            if sheet.start is not None:
                rows = (row for row in sheet.iter_rows() if any(str(cell).strip() for cell in row))
                for row in islice(rows, most_rows):
                    # Keep the empty columns at the left, so that a column's number is the one that Excel shows.
                    _write([""] * ((sheet.end or (0, 0))[1] + 1 - len(row)) + row)
    except CalamineError as error:
        _write({"error": str(error)})


if __name__ == "__main__":
    _limit_memory()
    _dump(sys.argv[1], sys.argv[2], int(sys.argv[3]))
