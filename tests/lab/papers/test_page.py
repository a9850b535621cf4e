import runpy
from pathlib import Path

PAGE = runpy.run_path(str(Path(__file__).parents[3] / "benchmarks/papers/page.py"))


def test_the_page_is_what_the_results_give():
    assert PAGE["PAGE"].read_text(encoding="utf-8") == PAGE["page"]()


def test_a_result_says_how_it_was_made():
    runs = PAGE["read_runs"]()
    assert runs
    for name, run in runs.items():
        assert all(run[key] for key in ("recipe", "commit", "hardware", "dev_curve", "test")), name
        assert not run["commit"].endswith("dirty"), name
