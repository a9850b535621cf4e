import pytest

from comparand.text.redaction import redact


@pytest.mark.parametrize(
    ("before", "secret", "after"),
    [
        ("Write to ", "jo.o'neil+app@mail.example.org", "."),
        ("我的邮箱", "li_wei@example.com", "请回复"),
        ("😀 ", "zoë＠example.de", "!"),
        ("Call ", "+1 (202) 555-0143", " now"),
        ("Call ", "(202) 555-0143", "."),
        ("Call ", "202.555.0143", "."),
        ("Call ", "555-0143", "."),
        ("Ring ", "020 7946 0018", ", please"),
        ("Tél. ", "06.39.98.12.34", ""),
        ("Tél. ", "06 39 98 12 34", ""),
        ("no", "9876543210", "thanks"),
        ("电话", "13800138000", "没人接"),
        ("电话", "１３８００１３８０００", "没人接"),
        ("On 2024-01-05 ", "202-555-0143", " rang"),
    ],
)
def test_addresses_and_numbers_are_masked_in_place(before, secret, after):
    assert redact(before + secret + after) == before + "•" * len(secret) + after


@pytest.mark.parametrize(
    "text",
    [
        "Broken since 2024-01-05 10:30, or 05.01.2024",
        "Version 8.9.10.616 and 24.10.2.1457 and 2.23.25.83",
        "It costs $1,299.99, or 10000-15000 rupees, for 1000000 songs",
        "Better in 2019-2021, from 20-20000 Hz, 5000mAh",
        "Bought @ 499. Ask @support",
    ],
)
def test_other_figures_stay(text):
    assert redact(text) == text


def test_long_runs_take_no_long_time():
    for text in ("a" * 30_000 + "@", "a@" * 30_000, "1 " * 30_000, "a@" + "b." * 15_000):
        assert len(redact(text)) == len(text)
