import pytest

from comparand.text.redaction import redact, redact_addresses, redacted_part


@pytest.mark.parametrize(
    ("before", "secret", "after"),
    [
        ("Write to ", "jo.o'neil+app@mail.example.org", "."),
        ("我的邮箱", "li_wei@example.com", "请回复"),
        ("😀 ", "zoë＠example.de", "!"),
        ("Mail ", "name@gmail .com", " today"),
        ("Mail ", "name@example. com", " today"),
        ("Mail ", "name @ example . co . uk", ", thanks"),
        ("Mail ", "name\u00a0@\u00a0example.com", ""),
        ("Mail ", "na\u200bme@exam\u200bple.com", ""),
        ("Mail ", "name@gmail", ". Thanks"),
        ("Mail ", "name@hotmail,com", " now"),
        ("Mail ", "jo (at) example (dot) org", " now"),
        ("Mail ", "jo dot lee at example dot com", " now"),
        ("Mail ", "jo at gmail.com", " now"),
        ("邮箱：", "张三@example.com", "，谢谢"),
        ("邮箱 ", "张三@例子.中国", " 谢谢"),
        ("邮箱", "12345@qq。com", "谢谢"),
        ("Mail ", "jo&#64;example&#46;com", "&nbsp;now"),
        ("Mail ", "&#106;o&commat;example&period;com", ""),
        ("Mail ", "jo&amp;#x40;example.com", ""),
        ('<a href="mailto:', "jo@example.com", '">me</a>'),
        ("Call ", "202&nbsp;555&#160;0143", "&hellip;"),
        ("Tél. ", "06\u202f39\u202f98\u200712\u00a034", ""),
        ("Ruf ", "030 / 2312 5000", " an"),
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
        ("See example.com/stop?to=", "jo%40example.com", "&x=1"),
        ("Call ", "555-0143. 5", " stars"),
        ("Press ", "2 555-0143", ""),
        ("Numbers: ", "1.9876543210", ""),
        ("On 2024-01-05 ", "202-555-0143", " rang"),
    ],
)
def test_addresses_and_numbers_are_masked_in_place(before, secret, after):
    assert redact(before + secret + after) == before + "•" * len(secret) + after
    start = len(before)
    assert redacted_part(before + secret + after, start, start + 4) == "••••"


@pytest.mark.parametrize(
    "text",
    [
        "Broken since 2024-01-05 10:30, or 05.01.2024",
        "Version 8.9.10.616 and 24.10.2.1457 and 2.23.25.83 and 2.206.1234",
        "It costs $1,299.99, or 10000-15000 rupees, for 1000000 songs",
        "Better in 2019-2021, from 20-20000 Hz, 5000mAh",
        "Now 30%40.50 less, and 200-3000. 5 stars",
        "Bought @ 499. Ask @support",
        "Thanks @united. Come on, @delta. Net result: we landed @ night. It was late",
        "Cheaper at example.com, and better at email than Gmail. Look at the dot on the map",
        "谢谢@京东客服。很好",
        "10/10 10/10 10/10 10/10 &#128512;&#128512;&#128512;",
    ],
)
def test_other_figures_stay(text):
    assert redact(text) == text


def test_an_id_keeps_its_number_but_no_address():
    assert redact_addresses("9876543210 jo@example.org") == "9876543210 ••••••••••••••"


def test_long_runs_take_no_long_time():
    for text in ("a" * 30_000 + "@", "a@" * 30_000, "1 " * 30_000, "a@" + "b." * 15_000, "a @ b . " * 4_000):
        assert len(redact(text)) == len(text)
