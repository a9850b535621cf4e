import pytest

from comparand.text.language import review_language

NAMES = ("Bopbox", "Tunely", "La Casa del Libro", "星河")
EUROPEAN = ("en", "zh", "es", "pt", "fr", "de")
SHORT = [
    ("Tunely es peor que Bopbox", "es"),
    ("prefiero Bopbox", "es"),
    ("Bopbox ist besser", "de"),
    ("Bopbox é melhor", "pt"),
    ("je préfère Bopbox", "fr"),
    ("Bopbox lebih bagus", "id"),
    ("meglio Bopbox", "it"),
    ("molto meglio di Bopbox", "it"),
    ("veel beter dan Bopbox", "nl"),
    ("Bopbox лучше", "ru"),
    ("Bopboxの方がいい", "ja"),
    ("Bopbox가 더 좋아요", "ko"),
    ("Bopbox ज्यादा अच्छा है", "hi"),
]


@pytest.mark.parametrize("taught", [("en", "zh"), EUROPEAN])
@pytest.mark.parametrize(("text", "language"), SHORT)
def test_a_few_words_are_enough(text, language, taught):
    assert review_language(text, taught=taught, names=NAMES) == language


@pytest.mark.parametrize("taught", [("en", "zh"), EUROPEAN])
@pytest.mark.parametrize(
    "text",
    [
        "Bopbox wins",
        "bopbox >>> tunely",
        "Bopbox 👍 Tunely 👎",
        "Bopbox is bettr",
        "Tunely is way beter then Bopbox",
        "BOPBOX IS SOOOOO MUCH BETTER",
        "worst app yaar, Bopbox is best only",
        "La Casa del Libro wins",
        "better than 星河",
        "meh ¯\\_(ツ)_/¯ use Bopbox",
        "𝐁𝐞𝐭𝐭𝐞𝐫 𝐭𝐡𝐚𝐧 Bopbox \ud83d",
        "good https://example.com/es/la-mejor-aplicacion-de-musica",
    ],
    ids=range(12),
)
def test_short_english_is_read(text, taught):
    assert review_language(text, taught=taught, names=NAMES) == "en"


@pytest.mark.parametrize("text", ["Nova 15 Pro Max更好用", "比星河好", "我の最爱", "星河 > Bopbox"])
def test_chinese_is_read(text):
    assert review_language(text, names=NAMES) == "zh"


def test_the_declared_language_settles_doubt_but_not_a_clear_case():
    assert review_language("最高") == "zh"
    assert review_language("最高", declared="ja") == "ja"
    assert review_language("Bopbox superior", names=NAMES, taught=EUROPEAN, declared="es") == "es"
    assert review_language("Bopbox is much better", names=NAMES, declared="id") == "en"
    assert review_language("Tunely es peor que Bopbox", names=NAMES, declared="en") == "es"
    assert review_language("Bopbox > Tunely", names=NAMES, declared="id") == "en"


def test_a_lone_english_word_is_english_unless_declared_otherwise():
    english = {"brilliant", "fabulous", "horrible"}
    assert {review_language(f"{word}!", taught=EUROPEAN, english=english) for word in english} == {"en"}
    assert review_language("Horrible", taught=EUROPEAN, english=english, declared="es") == "es"
    assert review_language("Bopbox mejor", taught=EUROPEAN, english=english, names=NAMES) == "es"


def test_the_slower_identifier_is_not_asked_about_a_clear_text(monkeypatch):
    monkeypatch.setattr("comparand.text.language._py3langid", None)
    assert review_language("good app but too many ads, pls fix playlist bug", taught=EUROPEAN) == "en"
