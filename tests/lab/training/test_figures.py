from comparand.lab.training.figures import dev_figures
from comparand.lab.training.review_tuning import Outcome
from comparand.records import Against, Preferred


def test_each_language_of_a_model_gets_its_own_rates():
    right = Outcome(Against.RIVAL, Preferred.OTHER, Preferred.OTHER, 0.7, "La otra aplicación es mucho mejor que esta")
    backwards = Outcome(Against.RIVAL, Preferred.OTHER, Preferred.CURRENT, 0.7, "还是别家的好用")
    figures = dev_figures([right] * 20 + [backwards] * 30, ["zh", "es", "fr"])
    rates = [(each["languages"], each["value"], each["on"]) for each in figures if "reversed" in each["name"]]
    assert rates == [(["zh"], 100.0, "30 dev cases"), (["es"], 0.0, "20 dev cases")]
