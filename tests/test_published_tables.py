"""The papers' tables, under the protocols in reproduce/."""

import numpy as np
import pytest
from joblib import parallel_config

from granular_ref.selection import corrected_interval
from reproduce import (
    cgk_table_7,
    claims,
    controls,
    mgfm_table_5,
    output,
    published,
    runs,
    tables,
    verdicts,
)


@pytest.fixture(autouse=True)
def one_process(tmp_path, monkeypatch):
    monkeypatch.setattr(output, "RESULTS", tmp_path)
    with parallel_config("sequential"):
        yield


def errors(rows, Ps):
    return np.abs([row["difference"] for row in rows if row["P"] in Ps])


@pytest.mark.parametrize("table", [1, 2])
def test_cgk_tables_1_and_2(table):
    rows = tables.compare("cgk", table)
    assert errors(rows, [2]).tolist() == [0] * 5
    assert errors(rows, [3, 4, 5, 6]).mean() <= 0.010
    assert errors(rows, [3, 4, 5, 6]).max() <= 0.03


def test_a_table_is_printed_and_written(tmp_path, capsys):
    tables.grid_table("cgk", 1, "A caption.")
    page = (tmp_path / "cgk_table_1.md").read_text("utf-8")
    assert "0.4700" in page
    assert page in capsys.readouterr().out
    assert len((tmp_path / "cgk_table_1.csv").read_text("utf-8").splitlines()) == 26


@pytest.mark.parametrize("table", [1, 2, 3, 4])
def test_mgfm_tables_1_to_4(table):
    rows = tables.compare("mgfm", table)
    assert errors(rows, [2]).max() <= 0.01
    if rows[0]["split"] == "test":
        assert errors(rows, [3, 4]).mean() <= 0.045


def test_mgfm_table_5(outside_data, monkeypatch):
    monkeypatch.setenv("GRANULAR_REF_DATA", str(outside_data))
    trees = [row for row in mgfm_table_5.main() if row["model"] == "MGFM"]
    differences = np.array([row["difference"] for row in trees])
    assert len(trees) == 12
    assert differences.mean() >= 0.03
    assert differences.min() >= -0.05
    for name, best in [("auto_mpg", 0.4909), ("boston", 0.4603), ("energy", 0.4952)]:
        assert max(row["ours"] for row in trees if row["dataset"] == name) > best


def test_mgfm_table_5_without_the_energy_data(tmp_path, monkeypatch, capsys):
    monkeypatch.setenv("GRANULAR_REF_DATA", str(tmp_path))
    absent = [row for row in mgfm_table_5.main() if row["ours"] == "not run"]
    assert [row["published"] for row in absent] == [
        0.4585,
        0.4774,
        0.4824,
        0.4952,
        0.4561,
    ]
    assert "make energy" in capsys.readouterr().out


def test_the_existing_feet_of_cgk_table_7():
    rows = cgk_table_7.main()
    assert (
        max(abs(row["difference"]) for row in rows if row["state"] == "existing") <= 0.1
    )
    before, after = np.reshape([row["ours"] for row in rows], (2, 10))
    assert 0 < np.abs(after - before).max() <= 1.01


@pytest.mark.parametrize("table", [9, 10])
def test_cgk_tables_9_and_10(table):
    rows = [row for row in tables.compare("cgk", table) if row["split"] == "test"]
    assert len(rows) == 4
    assert min(row["difference"] for row in rows) >= -0.02


def test_every_published_value_is_carried():
    counts = [
        len(published.cells(paper, n)) for paper in runs.PROTOCOLS for n in range(1, 11)
    ]
    assert sum(counts) == 541


@pytest.mark.parametrize(
    ("differences", "better", "word"),
    [
        ([1, 1.1, 0.9], "higher", "holds"),
        ([1, 1.1, 0.9], "lower", "fails"),
        ([1, 2, -1], "higher", "undecided"),
        ([0, 2] * 10, "higher", "undecided"),  # 1 ± 0.48 if the splits were independent
    ],
)
def test_verdicts(differences, better, word):
    gap = corrected_interval(differences, test_over_train=1)
    assert claims.verdict(gap._replace(better=better))["verdict"] == word


@pytest.mark.parametrize(
    ("ours", "fitted", "verdict"),
    [
        (0.51, 0.6, "Reproduced"),
        (0.6, 0.53, "Matched under a fitted reading"),
        (0.6, 0.55, "Not reproduced"),
    ],
)
def test_the_verdict_on_a_table(ours, fitted, verdict):
    row = {
        "P": 6,
        "published": 0.5,
        "ours": ours,
        "difference": ours - 0.5,
        "fitted": fitted,
    }
    left_out = [
        row | {"P": 2, "ours": 9.0},
        row | {"published": 0.5287},
        row | {"ours": "not run"},
    ]
    words = verdicts.sentence("cgk", 10, [row, row, *left_out])
    assert words.startswith(
        f"**{verdict}:** over 2 values, our protocol is off by {ours - 0.5:.3f}"
    )


@pytest.mark.parametrize(
    ("control", "verdict"), [(20.3, "passes without the GA too"), (21, "reproduced")]
)
def test_a_table_of_the_ga_must_need_the_ga(control, verdict):
    moved = {"state": "optimal", "foot": "p13", "published": 20, "ours": 20.1}
    moved |= {"difference": 0.1, "no GA": control}
    before = moved | {"state": "existing", "ours": 20, "no GA": 20}
    found = verdicts.summary("cgk", 8, [moved, before])
    assert (found["verdict"], found["values"]) == (verdict, 1)


def test_moved_feet_must_beat_random_moves():
    # The mean of five moves has a deviation of 0.26, and passes 0.1 a third of the time.
    foot = {"state": "optimal", "foot": "p13", "published": 20, "no GA": 19.45}
    foot |= {"ours": 19.55, "difference": -0.45}
    assert verdicts.by_chance([foot]) == pytest.approx(0.35, abs=0.02)
    assert (
        verdicts.summary("cgk", 8, [foot])["verdict"] == "no nearer than random moves"
    )


def test_small_submodels_match_cgk_table_3():
    rows = verdicts.counted("cgk", 3, tables.with_fitted(tables.compare("cgk", 3)))
    assert verdicts.mean_error(rows, "fitted") <= 0.025


def test_the_best_constant_granule():
    # [1, 3] covers 3 of 4 with a specificity of 8 / 10, and [1, 2] covers 2 with 9 / 10.
    assert controls.best_constant(np.array([11.0, 2, 1, 3])) == (1, 3)
