"""Which folder answers for which language, with stand-ins for the networks."""

import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from comparand.model import models
from comparand.model.manifest import Manifest
from comparand.model.models import Models, shipped_folders

POOLED = {"name": "Wrong", "value": 20.0, "on": "400 dev cases"}
SPANISH = {"name": "Wrong", "value": 30.0, "on": "100 dev cases"}


class Named:
    """It answers every question with its folder's name."""

    def __init__(self, folder, *_):
        self.name = folder.name

    def prefer(self, sentences):
        return [self.name] * len(sentences)

    extract = prefer


def written(folder, languages, system="comparand", **more):
    folder.mkdir()
    (folder / "encoder.onnx").touch()
    manifest = Manifest(system=system, languages=languages, tasks=["analyze", "extract", "prefer"], **more)
    manifest.with_files(folder, ["encoder.onnx"]).write(folder)
    return folder


@pytest.fixture(autouse=True)
def shipped(tmp_path_factory, monkeypatch):
    folder = tmp_path_factory.mktemp("shipped")
    written(folder / "en", ["en"])
    written(folder / "multi", ["zh", "es", "de", "en"], figures=[POOLED, SPANISH | {"languages": ["es"]}])
    monkeypatch.setattr(models, "SHIPPED", folder)
    monkeypatch.setattr(models, "open_model", Named)
    return folder


def test_the_manifests_say_which_folder_serves_a_language(shipped):
    assert shipped_folders() == {"en": shipped / "en", **dict.fromkeys(["zh", "es", "de"], shipped / "multi")}
    assert Models().languages == ("de", "en", "es", "zh")


def test_a_sentence_alone_goes_to_the_model_of_its_language_and_in_doubt_to_the_english_one():
    expected = {
        "<current_entity> es mucho mejor que <other_entity>": "multi",
        "Viel besser als <other_entity>.": "multi",
        "比<other_entity>好用": "multi",
        "<other_entity> is superior": "en",
        "<current_entity> > <other_entity>": "en",
        "Molto meglio di <other_entity>, davvero.": "en",
    }
    assert Models().prefer(list(expected)) == list(expected.values())
    assert Models(invented=True).extract(["La Z4 es más rápida que la Z3.", "The Z4 is faster."]) == ["multi", "en"]


@pytest.mark.parametrize(
    ("system", "language", "expected"),
    [
        ("comparand", "en", ["own", "multi", "own", "multi"]),
        ("comparand", "es", ["en", "own", "own", "multi"]),
        ("comparand", "zh", ["en", "multi", "en", "own"]),
        ("svm", "en", ["own", "own", "own", "multi"]),
    ],
)
def test_a_users_folder_takes_its_language_and_the_doubtful_sentences(tmp_path, system, language, expected):
    loaded = Models(written(tmp_path / "own", [language], system), open_paper_system=Named)
    sentences = ["This one is far better than that.", "Esta es mucho mejor que la otra.", "<other_entity> 👍", "好多了"]
    assert loaded.prefer(sentences) == expected


def test_a_pooled_figure_says_so_and_yields_to_the_languages_own():
    pooled = [POOLED | {"languages": ["zh", "es", "de", "en"]}]
    assert Models().figures == {"de": pooled, "en": [], "es": [SPANISH], "zh": pooled}


def test_threads_that_need_a_model_at_once_load_it_once(monkeypatch):
    opened = []

    def slowly(folder, *_):
        opened.append(folder.name)
        time.sleep(0.05)
        return Named(folder)

    monkeypatch.setattr(models, "open_model", slowly)
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(Models().prefer, [["好多了"]] * 4)) == [["multi"]] * 4
    assert opened == ["multi"]
