import gzip
import json
import subprocess
import sys

import openpyxl
import pytest

from comparand.errors import InputError
from comparand.reading.refusals import MAX_REVIEW

READ_UNDER_A_CAP = """
import resource, sys
from comparand.errors import InputError
from comparand.reading.reader import ReviewFile

resource.setrlimit(resource.RLIMIT_DATA, (400 << 20, 400 << 20))
for path in sys.argv[1:]:
    try:
        print(sum(1 for _ in ReviewFile(path)), "records")
    except InputError as error:
        print(error)
"""


def test_a_review_is_whole_up_to_the_limit_and_skipped_past_it(opened):
    longest = "word " * (MAX_REVIEW // 5)
    first, second, third = opened(f'rating,text\n5,"{longest}"\n4,{longest}!\n3,short\n')
    assert (first.text, second.reason, third.row) == (longest, "too_long", 3)


@pytest.mark.parametrize("depth", [150, 100_000])
def test_deep_nesting(opened, depth):
    deep = '{"a":' * depth + "1" + "}" * depth
    for content in (deep, "[" * depth, "<feed>" + "<x>" * depth):
        with pytest.raises(InputError, match="nested more than 100 levels"):
            opened(content)
    line = json.dumps({"text": "fine"})
    assert [getattr(record, "reason", None) for record in opened(f"{line}\n{deep}\n{line}\n")] == [
        None,
        "malformed",
        None,
    ]


@pytest.mark.parametrize("entity", ['"grows grows grows"', 'SYSTEM "neighbour.txt"'])
def test_xml_entities_are_not_expanded(opened, entity):
    with pytest.raises(InputError, match="declares XML entities"):
        opened(f"<!DOCTYPE feed [<!ENTITY e {entity}>]><feed><entry><content>&e;</content></entry></feed>")


def test_quotes_that_never_close_end_the_reading(opened):
    with pytest.raises(InputError, match="quotation marks"):
        list(opened("id,text\n" + f'{"x" * 500}","y\n' * 3000))


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces the cap")
def test_huge_records_are_refused_under_a_memory_cap(tmp_path):
    gigabyte = gzip.compress(b"a" * (1 << 20)) * 1024
    starts = {
        "csv": b"id,text\n1,fine\n2,",
        "jsonl": b'{"text": "fine"}\n{"text": "',
        "json": b'[{"text": "fine"}, {"text": "',
        "xml": b"<feed><entry><content>fine</content></entry><entry><content>",
    }
    for name, start in starts.items():
        (tmp_path / name).write_bytes(gzip.compress(start) + gigabyte)
    (tmp_path / "wide").write_bytes(b"text" + b",x" * 3_000_000 + b"\n")
    workbook = openpyxl.Workbook()
    workbook.active["A1"] = workbook.active["XFD1048576"] = "text"
    workbook.active.calculate_dimension = lambda: "A1:XFD1048576"
    workbook.save(tmp_path / "sparse")

    command = [sys.executable, "-c", READ_UNDER_A_CAP, *starts, "wide", "sparse"]
    answers = subprocess.check_output(command, cwd=tmp_path, text=True, timeout=60).splitlines()
    assert all("more than 8,000,000 characters" in answer for answer in answers[:4])
    assert "more than 5,000 columns" in answers[4]
    assert "Save the sheet as CSV" in answers[5]
