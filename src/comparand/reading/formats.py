"""Telling a file's format by its content."""

import re
import stat
from dataclasses import replace
from itertools import islice
from pathlib import Path

from comparand.reading.delimited import delimited_table
from comparand.reading.json_files import json_table
from comparand.reading.options import ReadOptions
from comparand.reading.refusals import UnusableError
from comparand.reading.streams import TextFile, find_encoding, first_bytes
from comparand.reading.tables import EMPTY, Stats, Table
from comparand.reading.workbooks import workbook_table
from comparand.reading.xml_files import xml_table

_START_BYTES = 4096
_HEAD_CHUNKS = 16
_ZIP = b"PK\x03\x04"
_OLD_OFFICE = b"\xd0\xcf\x11\xe0"
_PARQUET = re.compile(rb"PAR1[\x00-\x1f]")
_WORKBOOK_PART = re.compile(rb"\[Content_Types\]|_rels/|xl/|docProps/|mimetype|META-INF/|(?:content|meta|styles)\.xml")
_OTHER_KINDS = {
    rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|RIFF....WEBP": "a picture",
    rb"%PDF-": "a PDF document",
    rb"\{\\rtf": "a rich text document",
    rb"SQLite format 3": "an SQLite database",
    rb"ARROW1": "an Arrow file",
    rb"\x80[\x04\x05]\x95": "a Python pickle",
    rb"7z\xbc\xaf|Rar!\x1a|\x28\xb5\x2f\xfd|\x1f\x8b|.{257}ustar[\x00 ]": "an archive, which must be unpacked first",
}
_WEB_PAGE = re.compile(r"\s*(?:<\?xml[^>]*>\s*)?<(?:!doctype html|html|head|body|meta|table|\?mso-app|Workbook)", re.I)
_XML = re.compile(r"\s*<(?:\?xml|!--|!DOCTYPE|(?:feed|rss)\b|[\w:-]+(?:\s[^<>]{0,1000})?>\s*<\w)")
_FORMATTED_TEXT = re.compile(r"\s*<(?:p|b|i|div|span|br|a|strong|em|script|img)\b")
_READABLE = "Give CSV, TSV, Excel, JSON, JSON Lines, Parquet, XML or plain text."


def open_table(path: Path, options: ReadOptions) -> Table:
    start = _start(path)
    if start.startswith(_ZIP) and not _WORKBOOK_PART.search(start):
        raise UnusableError("is a zip archive. Unpack it, and give its files or their folder.")
    if start.startswith((_ZIP, _OLD_OFFICE)):
        return workbook_table(path, options)
    if _PARQUET.match(start):
        from comparand.reading.parquet import parquet_table  # DuckDB is slow to import

        return parquet_table(path, options)

    content = first_bytes(path, _START_BYTES)
    if content.startswith((_ZIP, _OLD_OFFICE)) or _PARQUET.match(content):
        raise UnusableError("is a compressed workbook, archive or Parquet file. Unpack it first.")
    for magic, kind in _OTHER_KINDS.items():
        if re.match(magic, content, re.DOTALL):
            raise UnusableError(f"is {kind}. {_READABLE}")
    file = TextFile(path, find_encoding(path, options.encoding))
    table = _text_table(file, options)
    return replace(table, format=f"{table.format}, {file.encoding}{'' if content == start else ', compressed'}")


def _start(path: Path) -> bytes:
    try:
        if not stat.S_ISREG(path.stat().st_mode):
            raise UnusableError("is a folder, a pipe or a device, not a file.")
        with path.open("rb") as file:
            return file.read(_START_BYTES)
    except FileNotFoundError as error:
        raise UnusableError("does not exist.") from error
    except (OSError, ValueError) as error:
        raise UnusableError(f"cannot be read: {getattr(error, 'strerror', error)}.") from error


def _text_table(file: TextFile, options: ReadOptions) -> Table:
    head = "".join(islice(file.chunks(Stats()), _HEAD_CHUNKS))
    if not head.strip():
        return Table(EMPTY, [], [], lambda _: iter(()))
    if options.delimiter is None:
        if _WEB_PAGE.match(head):
            raise UnusableError("is a web page or an XML spreadsheet. If it opens in Excel, save it as xlsx or CSV.")
        if _XML.match(head) and not _FORMATTED_TEXT.match(head):
            return xml_table(file, head, options)
        if table := json_table(file, head, options):
            return table
    return delimited_table(file, options)
