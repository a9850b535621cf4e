"""A judge of several languages is not equally sure in all, so each gets verdict thresholds of its own."""

from collections.abc import Sequence

import numpy as np

from comparand.lab.training.review_tuning import FEWEST_TO_TUNE, DevReviews, Flags, Outcome
from comparand.model.outputs import COUNTERPARTS, Thresholds
from comparand.text.language import review_language


def tune_languages(
    dev: DevReviews, thresholds: Thresholds, languages: Sequence[str], passed: Flags
) -> tuple[dict[str, dict[str, float]], list[Outcome]]:
    """The thresholds of each language with enough dev reviews, and the outcomes on dev under them."""
    if len(languages) == 1:
        return {}, list(dev.outcomes(thresholds, passed))
    spoken = np.array([review_language(review.text, taught=languages) for review in dev.reviews])
    own: dict[str, dict[str, float]] = {}
    outcomes: list[Outcome] = []
    for language in languages:
        part, tuned = dev.only(spoken == language), thresholds
        if (spoken == language).sum() >= FEWEST_TO_TUNE:
            tuned = part.tuned_verdicts(thresholds)
            own[language] = {against.value: getattr(tuned, against.value) for against in COUNTERPARTS}
        outcomes += part.outcomes(tuned, passed)
    return own, outcomes
