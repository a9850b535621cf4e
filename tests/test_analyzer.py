import pandas as pd
import pytest

from comparand import Analyzer, InputError


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: Analyzer(3), "model is 3"),
        (lambda: Analyzer().extract(pd.DataFrame({"text": ["It is faster."]})), "give one column"),
        (lambda: Analyzer().extract("It is faster."), "Put it in a list"),
        (lambda: Analyzer().prefer([None]), r"sentences\[0\] is None"),
        (lambda: Analyzer().analyze(["x"], catalog={"Bopbox": []}), "Expected a Catalog"),
        (lambda: Analyzer().verdicts(["x"], product=float("nan")), "product is nan"),
        (lambda: Analyzer().verdicts(["x"], rivals="Bopbox"), "Put it in a list"),
        (lambda: Analyzer().verdicts(["x"], min_confidence="high"), "from 0 to 1"),
    ],
)
def test_a_wrong_argument_is_named(call, cause):
    with pytest.raises(InputError, match=cause):
        call()
