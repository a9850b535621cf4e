import pytest

from comparand.errors import InputError

WESTERN = "It’s “fine” — the Citroën café costs £5"
SIMPLIFIED = "这款手机的拍照比上一代好多了，电池也更耐用。"
TRADITIONAL = "這款手機的拍照比上一代好多了，電池也更耐用。"


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        *((WESTERN, name) for name in ("utf-8-sig", "cp1252", "mac-roman", "utf-16", "utf-16-le", "utf-16-be")),
        *((SIMPLIFIED, name) for name in ("gbk", "utf-16-le", "utf-16-be", "utf-32")),
        (SIMPLIFIED + "😀", "gb18030"),
        (TRADITIONAL, "big5"),
        (TRADITIONAL, "gbk"),
        ("好用", "gbk"),
        ("It’s fine", "mac-roman"),
        ("It’s fine", "cp1252"),
        ("costs £5", "cp1252"),
        ("Schönes Auto, großer Kofferraum für uns", "mac-roman"),
        ("Это приложение намного лучше прежнего, и работает быстрее", "cp1251"),
    ],
)
def test_the_encoding_is_detected(opened, text, encoding):
    file = opened(f"text\n{text}\n".encode(encoding))
    assert [review.text for review in file] == [text]
    assert file.notes == []


def test_the_first_accent_may_come_late(opened):
    content = b"rating,text\n" + (b"5," + b"plain words " * 100 + b"\n") * 1500 + "4,Citroën’s café\n".encode("cp1252")
    assert list(opened(content))[-1].text == "Citroën’s café"


@pytest.mark.parametrize("encoding", ["utf-8", "gb18030"])
def test_a_bad_byte_needs_the_encoding_and_is_counted(opened, encoding):
    line = f"{SIMPLIFIED}\n".encode(encoding)
    content = b"text\n" + line + b"bad \xff byte\n" + line
    with pytest.raises(InputError, match="not text in any one encoding") as refusal:
        opened(content)
    assert refusal.value.option == "encoding"
    file = opened(content, encoding=encoding)
    assert [review.text for review in file] == [SIMPLIFIED, "bad \ufffd byte", SIMPLIFIED]
    list(file)
    assert file.notes == ["Replaced 1 invalid byte. If the text looks wrong, see the encoding option."]


def test_a_bad_byte_never_garbles_the_accents_of_utf8(opened):
    with pytest.raises(InputError, match="not text in any one encoding"):
        opened(("text\n" + "The Citroën is a fine car for the café\n" * 5).encode() + b"It\x92s fine\n")


def test_a_replacement_character_in_the_file_is_not_counted(opened):
    file = opened("text\nalready \ufffd lost\n")
    assert [review.text for review in file] == ["already \ufffd lost"]
    assert file.notes == []


def test_a_named_encoding_wins(opened):
    assert next(iter(opened("text\nGroße Tür\n".encode("cp850"), encoding="cp850"))).text == "Große Tür"
    assert next(iter(opened("text\nfine\n".encode("utf-16-be"), encoding="UTF-16BE"))).text == "fine"


@pytest.mark.parametrize("name", ["klingon", "base64", "rot13", "idna", ""])
def test_a_wrong_encoding_name_is_refused(opened, name):
    with pytest.raises(InputError, match="cannot be read as"):
        opened("text\nfine\n", encoding=name)
