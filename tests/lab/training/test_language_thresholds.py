from types import SimpleNamespace

import numpy as np

from comparand import Against, Preferred
from comparand.corpora.examples import Example, VerdictLabel
from comparand.lab.training.languages import tune_languages
from comparand.lab.training.review_tuning import DevReviews
from comparand.model.outputs import COUNTERPARTS, VERDICT_WIDTH, Thresholds

# Each text with its chance of a comparison with an earlier version, and whether it has one.
CASES = {
    "This app used to be much better than it is now.": (0.6, True),
    "This app is the one that I open every morning.": (0.1, False),
    "这个软件以前比现在好用多了": (0.9, True),
    "这个软件我每天早上都会打开": (0.6, False),
}


def scores(question):
    chance, verdicts = CASES[question.text][0], np.full((len(COUNTERPARTS), VERDICT_WIDTH), -20.0)
    verdicts[:, 3] = 0
    verdicts[COUNTERPARTS.index(Against.EARLIER), 1] = np.log(chance / (1 - chance))
    return SimpleNamespace(verdicts=verdicts)


def test_each_language_gets_the_threshold_that_suits_it():
    reviews = [
        Example(
            text=text,
            sentence=(0, len(text)),
            whole=True,
            rivals=(),
            earlier=VerdictLabel(Preferred.OTHER) if compares else None,
        )
        for text, (_, compares) in CASES.items()
    ] * 100
    model = SimpleNamespace(topics=(), review_scores=lambda questions: [*map(scores, questions)])
    own, outcomes = tune_languages(DevReviews(model, reviews), Thresholds(), ["en", "zh"], np.ones(400, bool))
    assert own["en"]["earlier"] < 0.6 <= own["zh"]["earlier"]
    assert len(outcomes) == 800 and all(each.wanted is each.given for each in outcomes)
