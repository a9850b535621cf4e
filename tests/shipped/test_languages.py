"""What the shipped model for the other languages must get right. One run reads a file of all the invented reviews."""

import csv

import pytest

from comparand import Run

KNOWN_WRONG = pytest.mark.xfail(reason="a failure that the model card lists", strict=True)
# In each language: {a} beats {b}, said both ways; a switch; a name that is no comparison; and a loss on price.
TEXTS = {
    "zh": (
        "{a}比{b}好用多了。",
        "{b}真的不如{a}。",
        "广告实在太多，已经卸载换Bopbox了。",
        "昨天用Bopbox付的款，今天就到货了。",
        "价格太贵了，还是Bopbox好。",
    ),
    "es": (
        "{a} es mucho mejor que {b}.",
        "{b} no es tan buena como {a}.",
        "Demasiados anuncios. La desinstalo y me paso a Bopbox.",
        "Ayer pagué con Bopbox y hoy ya me ha llegado.",
        "El precio es demasiado alto. Prefiero Bopbox.",
    ),
    "pt": (
        "O {a} é muito melhor que o {b}.",
        "O {b} não é tão bom quanto o {a}.",
        "Anúncios demais. Vou desinstalar e mudar para o Bopbox.",
        "Paguei ontem com o Bopbox e já chegou hoje.",
        "O preço é muito alto. Prefiro o Bopbox.",
    ),
    "fr": (
        "{a} est bien meilleur que {b}.",
        "{b} est moins bien que {a}.",
        "Trop de pubs. Je désinstalle et je passe chez Bopbox.",
        "J'ai payé hier avec Bopbox et je l'ai reçu aujourd'hui.",
        "Le prix est trop élevé. Je préfère Bopbox.",
    ),
}
ENGLISH = "The price is far too high. I prefer Bopbox."
TWO_SCRIPTS = [
    "广告太多了，每次打开都要等很久。I am going back to Bopbox.",
    "I have used this app every day for two years and it has far too many ads now. 还是Bopbox好用。",
]
UNTAUGHT = [
    "Bopbox è molto meglio di questa app.",
    "Bopbox is veel beter dan deze app.",
    "Bopbox ist viel besser als diese App.",
]


def both_ways(template):
    return template.format(a="Tunely", b="Bopbox"), template.format(a="Bopbox", b="Tunely")


def reviews_in(language):
    better, worse, *rest = TEXTS[language]
    return [*both_ways(better), *both_ways(worse), *rest]


REVIEWS = [*(text for language in TEXTS for text in reviews_in(language)), ENGLISH, *TWO_SCRIPTS, *UNTAUGHT]


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("languages")
    with (folder / "reviews.csv").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([text] for text in ("text", *REVIEWS))
    return Run.create(folder / "reviews.csv", folder / "out", product="Tunely", rivals=["Bopbox"])


@pytest.fixture(scope="module")
def on_rival(run):
    return {REVIEWS[verdict.row - 1]: verdict for verdict in run.verdicts() if verdict.rival}


def topics(verdict):
    return {reason.topic for reason in verdict.reasons}


@pytest.mark.parametrize("language", TEXTS)
def test_swapping_the_names_flips_the_winner(on_rival, language):
    texts = [text for template in TEXTS[language][:2] for text in both_ways(template)]
    assert [on_rival[text].preferred for text in texts] == ["CURRENT", "OTHER"] * 2


@pytest.mark.parametrize("language", TEXTS)
def test_a_switch_is_a_loss_with_its_reason(on_rival, language):
    verdict = on_rival[TEXTS[language][2]]
    assert (verdict.preferred, verdict.switch) == ("OTHER", "from")
    assert verdict.reasons


@pytest.mark.parametrize("language", ["zh", "es", pytest.param("pt", marks=KNOWN_WRONG), "fr"])
def test_advertising_is_one_topic_in_every_language(on_rival, language):
    assert topics(on_rival[TEXTS[language][2]]) == {"ads"}


@pytest.mark.parametrize("language", ["zh", pytest.param("es", marks=KNOWN_WRONG), "pt", "fr"])
def test_a_name_is_not_a_comparison(on_rival, language):
    assert TEXTS[language][3] not in on_rival


@pytest.mark.parametrize("text", [*(texts[4] for texts in TEXTS.values()), ENGLISH], ids=[*TEXTS, "en"])
def test_price_is_one_topic_in_every_language(on_rival, text):
    assert (on_rival[text].preferred, topics(on_rival[text])) == ("OTHER", {"price"})


@pytest.mark.parametrize("text", TWO_SCRIPTS, ids=["zh", "en"])
def test_a_review_in_two_scripts_has_its_verdict_from_one_and_its_reason_from_the_other(on_rival, text):
    assert on_rival[text].preferred == "OTHER"
    assert "ads" in topics(on_rival[text])


def test_each_review_is_counted_in_its_own_language_and_can_be_filtered_by_it(run):
    summary = run.summary()
    assert summary["languages"] == {"zh": 8, "es": 7, "fr": 7, "pt": 7, "en": 2}
    assert summary["reviews"]["skipped"] == {"unsupported_language": len(UNTAUGHT)}
    french = {REVIEWS[verdict.row - 1] for verdict in run.verdicts(where={"language": "fr"})}
    assert set() < french <= set(reviews_in("fr"))


def test_prefer_reads_each_sentence_in_its_own_language(analyzer):
    masked = [texts[0].format(a="<other_entity>", b="<current_entity>") for texts in TEXTS.values()]
    assert {each.preferred for each in analyzer.prefer(masked)} == {"OTHER"}
