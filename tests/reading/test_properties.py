"""Any table reads back the same in any form, and any bytes give a result or a refusal."""

import csv
import datetime
import gzip
import io
import json
from pathlib import Path
from xml.sax.saxutils import escape

import openpyxl
import polars
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from comparand.errors import InputError
from comparand.records import Review


def seeded(examples):
    return settings(
        max_examples=examples, derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck)
    )


AWKWARD = st.sampled_from(
    [*",;\t|\"'\\\n\r <>&{}[]=", '""', "\r\n", "<br>", "&amp;", "null", "好", "é", "😀", "\u2028"]
)
TEXTS = st.lists(AWKWARD | st.text(st.characters(categories=["L", "N", "P", "S", "Zs"]), max_size=8), max_size=8).map(
    lambda pieces: "".join(pieces[:3]) + " it works " + "".join(pieces[3:])
)
ROWS = st.fixed_dictionaries(
    {
        "text": TEXTS,
        "title": st.just("") | TEXTS,
        "product": st.sampled_from(["Acme", "Globex, Inc.", "米家"]),
        "date": st.dates(datetime.date(1995, 1, 1), datetime.date(2090, 1, 1)).map(str),
        "rating": st.sampled_from([1, 2.5, 5]),
    }
)
TABLES = st.tuples(
    st.lists(ROWS, min_size=1, max_size=6), st.permutations(["text", "title", "product", "date", "rating"])
).map(lambda drawn: [{name: row[name] for name in drawn[1]} for row in drawn[0]])


def as_csv(rows, **dialect):
    writer = csv.DictWriter(out := io.StringIO(), list(rows[0]), **dialect)
    writer.writeheader()
    writer.writerows(rows)
    return out.getvalue()


def as_xml(rows):
    def element(name, value):
        return f"<{name}>{escape(str(value), {chr(13): '&#13;'})}</{name}>"

    return f"<feed>{''.join('<entry>' + ''.join(map(element, row, row.values())) + '</entry>' for row in rows)}</feed>"


def as_parquet(rows):
    polars.DataFrame([row | {"rating": float(row["rating"])} for row in rows]).write_parquet(out := io.BytesIO())
    return out.getvalue()


def as_xlsx(rows):
    workbook = openpyxl.Workbook()
    for row in [list(rows[0]), *(list(row.values()) for row in rows)]:
        workbook.active.append(row)
    for cells in workbook.active.iter_rows():
        for cell in cells:
            cell.data_type = "s" if cell.data_type == "f" else cell.data_type
    workbook.save(out := io.BytesIO())
    return out.getvalue()


TEXT_FORMS = {
    "comma": as_csv,
    "semicolon": lambda rows: "sep=;\n" + as_csv(rows, delimiter=";"),
    "tab": lambda rows: as_csv(rows, delimiter="\t"),
    "pipe": lambda rows: "Exported reviews\n\n" + as_csv(rows, delimiter="|", quoting=csv.QUOTE_ALL),
    "json": lambda rows: json.dumps({"data": rows}, indent=1),
    "jsonl": lambda rows: "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows),
    "xml": as_xml,
}


def expected(rows):
    return [
        Review(**row | {"date": datetime.date.fromisoformat(row["date"])}, source="export", row=number)
        for number, row in enumerate(rows, 1)
    ]


@pytest.mark.parametrize("form", TEXT_FORMS)
@seeded(30)
@given(TABLES, st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be"]), st.booleans())
def test_text_forms_read_back_the_same(opened, form, rows, encoding, compressed):
    content = TEXT_FORMS[form](rows).encode(encoding)
    assert list(opened(gzip.compress(content) if compressed else content)) == expected(rows)


@pytest.mark.parametrize("write", [as_parquet, as_xlsx])
@seeded(6)
@given(TABLES)
def test_binary_forms_read_back_the_same(opened, write, rows):
    if write is as_xlsx:  # the writer does not escape carriage returns, which XML then loses
        rows = [row | {name: row[name].replace("\r", "") for name in ("text", "title")} for row in rows]
    assert list(opened(write(rows))) == expected(rows)


def read_or_refuse(opened, content):
    try:
        rows = [record.row for record in opened(content)]
    except InputError as refusal:
        assert str(refusal).startswith("export ")
    else:
        assert rows == list(range(1, len(rows) + 1))


PIECES = st.binary(max_size=6) | st.sampled_from(
    [
        piece.encode()
        for piece in [
            *',;\t|"\n\r\x00{}[]: <>/\ufeff²',
            *[
                "text",
                "date",
                "rating",
                "title",
                "id",
                '"text":',
                '"a"',
                "null",
                "1",
                "1e999",
                "3/4/24",
                "May 5",
                "评论",
            ],
            *["<feed>", "<entry>", "</entry>", "</feed>", "<?xml ", "sep=", "it works for me", "text,date,rating\n"],
        ]
    ]
)
SAMPLES = [
    path.read_bytes() for path in sorted((Path(__file__).parent / "inputs").glob("*.*")) if path.suffix != ".xlsx"
]
JSON_VALUES = st.recursive(
    st.none() | st.booleans() | st.floats() | st.integers() | st.sampled_from(["", "it works for me", "2024-03-14"]),
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.dictionaries(st.sampled_from(["text", "reviews", "data", "columns", "date", "entry", "0", "*", ""]), inner)
    ),
    max_leaves=10,
)


@seeded(300)
@given(st.binary() | st.lists(PIECES, max_size=30).map(b"".join))
def test_arbitrary_bytes(opened, content):
    read_or_refuse(opened, content)


@seeded(100)
@given(st.lists(JSON_VALUES, min_size=1, max_size=3))
def test_arbitrary_json(opened, documents):
    read_or_refuse(opened, "\n".join(map(json.dumps, documents)))


@seeded(200)
@given(st.sampled_from(SAMPLES), st.integers(0, 4000), st.integers(0, 50) | st.just(10_000), PIECES)
def test_damaged_files(opened, sample, position, removed, piece):
    position %= len(sample) + 1
    read_or_refuse(opened, sample[:position] + piece + sample[position + removed :])
