import json

import pytest

from command_line import litter
from litter_lab.bench.timing import Row
from litter_perception.errors import LitterError


def test_row_states_mean_median_tail_and_ratio():
    ours = Row.of("ours", [0.001] * 19 + [0.021])
    assert ours.figures == pytest.approx({"mean_ms": 2, "median_ms": 1, "p95_ms": 2})
    assert Row.of("theirs", [0.05]).beside(ours).figures["times_ours"] == pytest.approx(25)


def test_chosen_suites_are_written_with_the_machine(tmp_path):
    out = tmp_path / "bench.json"
    litter("bench", "sonar", "fusion", "--seconds", "0", "--no-baselines", "--out", out)
    report = json.loads(out.read_text())
    assert "cores" in report["machine"]
    assert {row["suite"] for row in report["rows"]} == {"sonar", "fusion"}
    assert any("512x2000" in row["case"] for row in report["rows"])


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["sonra"], "unknown suite 'sonra'"),
        (["precision"], "give --data"),
        (["fusion", "--out", "absent/bench.json"], "no folder absent"),
    ],
)
def test_a_mistake_is_refused_before_anything_is_timed(words, cause):
    with pytest.raises(LitterError, match=cause):
        litter("bench", *words)
