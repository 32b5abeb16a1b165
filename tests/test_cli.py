import io
import json
import re
import subprocess
import sys
import warnings
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from granular_ref import AdditiveGranularRegressor, load, save
from granular_ref.beyond import evaluation
from granular_ref.cli import main, progress
from granular_ref.cli.arguments import MODELS
from granular_ref.inputs.training import Training
from granular_ref.tables import read_inputs
from tests.conftest import ROOT, curve
from tests.regressors import small

X, Y = curve(60)
TABLE = pd.DataFrame(X.round(6), columns=["<b>x</b>", "=1+1", "a_b & 5%"]).assign(
    kind=["@p", "q"] * 30
)
TABLE["$x$"] = Y + 2 * (TABLE["kind"] == "q")
FIT = ["fit", "data.csv", "--target", "$x$"]


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    TABLE.to_csv("data.csv", index=False)

    def run(*arguments, status=0):
        assert main(arguments) == status
        return capsys.readouterr()

    return run


def test_a_bundled_set_gives_the_same_figures_twice(run):
    first = run("fit", "auto_mpg", "--json").out
    assert run("fit", "auto_mpg", "--json").out == first
    figures = json.loads(first)
    assert (figures["rows_used"], len(figures["inputs"])) == (392, 7)
    assert figures["performance_index"] > figures["baseline"]["performance_index"] > 0.6


@pytest.mark.parametrize("model", MODELS)
def test_fit_predict_and_rules(run, model):
    # Calibrating within every fold would run the GA 36 times.
    coverage = [] if model == "optimized" else ["--coverage", "0.8"]
    printed = run(
        *FIT,
        "--model",
        model,
        *coverage,
        "--save",
        "m.json",
        "--report",
        "r.html",
    ).out
    assert run("rules", "m.json").out in printed
    TABLE.iloc[:, ::-1].rename(columns=str.upper).to_csv(
        "new.csv", index=False, sep=";"
    )
    header, *lines = run("predict", "m.json", "new.csv").out.splitlines()
    found = np.loadtxt(lines, delimiter=",")
    saved = load("m.json")
    assert header == "lower,mode,upper"
    assert_allclose(
        found, saved.predict_granule(read_inputs("data.csv", saved).X), atol=1e-9
    )
    page = Path("r.html").read_text("utf-8")
    assert "&lt;b&gt;x" in page
    assert "<b>" not in page
    assert "http" not in page


def test_rows_that_cannot_be_predicted_keep_their_place(run):
    run(*FIT, "--save", "m.json")
    new = TABLE.head(5).astype(object)
    new.iloc[0, 0], new.iloc[2, 3], new.iloc[3, 1] = "NA", "r", "oops"
    new.to_csv("new.csv", index=False)
    output = run("predict", "m.json", "new.csv")
    answers = pd.read_csv(io.StringIO(output.out), skip_blank_lines=False)
    assert answers["mode"].isna().tolist() == [False, False, False, True, False]
    widths = answers["upper"] - answers["lower"]
    assert widths[2] > 2 * widths[1]
    assert re.search(
        "wider interval for line 4: '.*' is 'r', which training saw rarely", output.err
    )
    assert "No prediction for line 5: cannot read 'oops'" in output.err


def test_predict_keeps_every_row_and_copies_identifiers_as_written(run):
    Path("t.csv").write_text(
        "g,x,y\n"
        + "".join(f"{g},{i % 7},{i}\n" for i, g in enumerate(["average", "good"] * 9))
    )
    run("fit", "t.csv", "--target", "y", "--missing=-200", "--save", "m.json")
    rows = [
        "007,good,tbd",
        "1.10,good,-200",
        "1234567890123456789,good,3",
        "House B,,",
        "Total Oil,average,2",
    ]
    Path("n.csv").write_text("\n".join(["id,g,x,note,note", *rows]))
    found = [
        line.split(",")
        for line in run("predict", "m.json", "n.csv", "--keep", "id").out.splitlines()
    ]
    assert [line[0] for line in found[1:]] == [row.split(",")[0] for row in rows]
    assert [bool(line[2]) for line in found[1:]] == [False, True, True, False, True]


def test_predict_from_one_column_of_decimal_commas(run):
    TABLE[["=1+1", "$x$"]].to_csv("t.csv", index=False)
    run("fit", "t.csv", "--target", "$x$", "--save", "m.json")
    Path("a.csv").write_text("=1+1\n0,5\n0,25\n")
    Path("b.csv").write_text("=1+1\n0.5\n0.25\n")
    assert run("predict", "m.json", "a.csv") == run("predict", "m.json", "b.csv")


def test_formulas_stay_text_in_csv(run):
    run(*FIT, "--save", "m.json")
    run(
        "predict",
        "m.json",
        "data.csv",
        "--keep",
        "=1+1",
        "--keep",
        "kind",
        "--output",
        "o.csv",
    )
    header, first = Path("o.csv").read_text().splitlines()[:2]
    assert header == "'=1+1,kind,lower,mode,upper"
    assert first.split(",")[1] == "'@p"
    assert ",=" not in run("rules", "m.json", "--format", "csv").out
    assert r"\$x\$" in run("rules", "m.json", "--format", "latex").out


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["fit", "data.csv", "--target", "kinds"], "Did you mean 'kind'?"),
        (["fit", "data.csv"], "--target"),
        (["fit", "absent.csv", "--target", "y"], "absent.csv: No such file"),
        ([*FIT, "--save", "./data.csv"], "would overwrite data.csv"),
        ([*FIT, "--save", "a", "--report", "a"], "would overwrite a"),
        ([*FIT, "--save", "no/m.json"], "folder is missing"),
        ([*FIT, "--coverage", "90"], "coverage must be"),
        ([*FIT, "--contexts", "4"], "another --model"),
        ([*FIT, "--encoding", "klingon"], "klingon"),
        (["predict", "data.csv", "data.csv"], "not a granular_ref model"),
        (["predict", "m.json", "concrete"], "lacks '<b>x</b>'"),
        (["predict", "m.json", "data.csv", "--output", "m.json"], "would overwrite"),
    ],
)
def test_an_error_is_one_line_and_changes_no_file(run, arguments, message):
    run(*FIT, "--save", "m.json")
    before = {path: path.read_bytes() for path in Path().iterdir()}
    output = run(*arguments, status=1)
    assert message in output.err
    assert output.err.count("\n") == 1
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


def test_help_imports_nothing_heavy():
    command = [
        sys.executable,
        "-X",
        "importtime",
        "-m",
        "granular_ref",
        "fit",
        "--help",
    ]
    result = subprocess.run(
        command, cwd=ROOT, capture_output=True, text=True, check=True
    )
    assert "--target" in result.stdout
    assert "numpy" not in result.stderr


def test_a_missing_extra_names_the_command(run, monkeypatch):
    monkeypatch.setitem(sys.modules, "matplotlib.figure", None)
    assert 'pip install ".[plot]"' in run(*FIT, "--report", "r.html", status=1).err


def test_held_out_figures_do_not_see_their_rows():
    def granules(y):
        data = Training(X, ["a", "b", "c"], y=y)
        models = {"ours": small(random_state=0)}
        held = evaluation.held_out(models, X, data, np.ones(60, bool), None, 0, False)
        return np.array([*map(np.asarray, held.granules.values())]), held.rows == 0

    (before, own), (after, _) = granules(Y), granules(np.r_[Y[0] + 50, Y[1:]])
    assert_array_equal(before[:, own], after[:, own])
    assert (before != after).any(axis=(1, 2)).all()


@pytest.mark.parametrize("model", ["additive", "refined", "cgk"])
def test_a_saved_model_takes_the_raw_frame_and_explains_a_file(run, model):
    run(*FIT, "--model", model, "--save", "m.json")
    raw = pd.read_csv("data.csv")  # with its target, which the model passes over
    printed = pd.read_csv(io.StringIO(run("predict", "m.json", "data.csv").out))
    assert_allclose(load("m.json").predict_granule(raw), printed, atol=1e-9)
    shares = pd.read_csv(
        io.StringIO(run("explain", "m.json", "data.csv", "--format", "csv").out)
    )
    assert_allclose(
        shares["start"] + shares.filter(like="from").sum(axis=1), printed["mode"]
    )
    text = run("explain", "m.json", "data.csv", "--line", "5").out
    assert text == f"Line 5: {load('m.json').explain(raw.iloc[3])}\n"


def test_the_command_takes_a_model_that_python_fitted(run):
    table = TABLE.drop(columns="$x$").assign(kind=["@p", None] * 30)
    table.iloc[::6, 0] = np.nan
    table.to_csv("new.csv", index=False)
    save(model := AdditiveGranularRegressor().fit(table, TABLE["$x$"]), "m.json")
    printed = pd.read_csv(io.StringIO(run("predict", "m.json", "new.csv").out))
    assert_allclose(printed, model.predict_granule(table), atol=1e-9)


@pytest.mark.parametrize("name", ["refined", "tree"])
def test_version_1_files_of_the_command_keep_their_answers(run, name):
    """A regression snapshot."""
    folder = ROOT / "tests" / "saved_models" / "version_1" / "command"
    model, rows = folder / f"{name}.json", folder / "rows.csv"
    expected = pd.read_csv(folder / f"{name}.csv")
    assert_allclose(
        pd.read_csv(io.StringIO(run("predict", str(model), str(rows)).out)), expected
    )
    loaded = load(model)
    assert_allclose(loaded.predict_granule(pd.read_csv(rows)), expected)
    encoded = pd.DataFrame(
        loaded.encoding_.transform(pd.read_csv(rows)), columns=loaded.input_names_
    )
    assert_allclose(loaded.predict_granule(encoded), expected)
    assert (loaded.categories_["lift"], loaded.missing_) == (["no", "yes"], ["-200"])
    assert "From" in run("explain", str(model), str(rows)).out
    assert ("cannot be summarised" in run("rules", str(model)).out) == (
        name == "refined"
    )


@pytest.fixture
def one_input(run):
    TABLE[["=1+1", "$x$"]].set_axis(["x", "y"], axis=1).to_csv("t.csv", index=False)
    run("fit", "t.csv", "--target", "y", "--save", "m.json")


def answered(output):
    return [bool(line.strip(",")) for line in output.out.splitlines()[1:]]


@pytest.mark.usefixtures("one_input")
def test_a_gap_in_one_column_is_a_row_and_a_blank_is_not(run):
    book = openpyxl.Workbook()
    for cell in ["x", 0.5, "#DIV/0!", None, 0.25, "#N/A"]:
        book.active.append([cell])
    book.save("n.xlsx")
    Path("n.csv").write_text("x\n0.5\nNA\n\n0.25\nNA\n")
    for name in ("n.xlsx", "n.csv"):
        assert answered(run("predict", "m.json", name)) == [True, False, True, False]


@pytest.mark.usefixtures("one_input")
@pytest.mark.parametrize(
    ("text", "written"),
    [
        ("a;=1+1", "a;'=1+1"),
        ('a; "@b', "a;' \"@b"),
        ("a\t+b", "a\t'+b"),
        ("a\n-b", "a\n'-b"),
        ("＝1+1", "'＝1+1"),
        ("-3.5", "-3.5"),
        ("a-b, c", "a-b, c"),
    ],
)
def test_text_stays_text_wherever_a_spreadsheet_splits_it(run, text, written):
    pd.DataFrame({"x": [0.5, 0.25], "id": [text, "b"]}).to_csv("n.csv", index=False)
    output = run("predict", "m.json", "n.csv", "--keep", "id").out
    assert pd.read_csv(io.StringIO(output))["id"][0] == written


def test_a_code_is_one_category_however_it_is_written(run):
    TABLE.assign(kind=[1, 2] * 30).to_csv("data.csv", index=False)
    TABLE.assign(kind=[1.0, 2.0] * 30).to_csv("new.csv", index=False)
    run(*FIT, "--categorical", "kind", "--save", "m.json")
    assert run("predict", "m.json", "new.csv") == run("predict", "m.json", "data.csv")


def test_progress_shows_on_a_terminal_alone(run, monkeypatch):
    monkeypatch.setattr(progress, "PATIENCE", 0)
    quiet = run(*FIT)
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    watched = run(*FIT)
    assert (quiet.err, quiet.out) == ("", watched.out)
    assert "Fitting the additive model" in watched.err
    assert "Held-out figures, 5 of 5" in watched.err


def test_the_default_coverage_and_the_best_pi(run):
    for options, level in [
        ([], 0.9),
        (["--coverage", "best-pi"], None),
        (["--coverage=80%"], 0.8),
    ]:
        run(*FIT, *options, "--save", "m.json")
        assert load("m.json").coverage == level


def test_known_directions(run):
    run(*FIT, "--falling", "<B>x</b>", "--rising", "=1+1", "--save", "m.json")
    assert load("m.json").monotonic_cst == {"<b>x</b>": -1, "=1+1": 1}
    assert "not among the inputs" in run(*FIT, "--rising", "z", status=1).err
    assert "both" in run(*FIT, "--rising", "=1+1", "--falling", "=1+1", status=1).err


def test_predict_scores_the_rows_that_have_a_target(run):
    run(*FIT, "--save", "m.json")
    TABLE.assign(**{"$x$": TABLE["$x$"].mask(TABLE.index < 10)}).to_csv(
        "new.csv", index=False
    )
    output = run("predict", "m.json", "new.csv")
    answers, y = pd.read_csv(io.StringIO(output.out))[10:], TABLE["$x$"][10:]
    covered = y.between(answers["lower"], answers["upper"]).mean()
    rmse = np.sqrt(((y - answers["mode"]) ** 2).mean())
    assert (
        f"50 rows with '$x$', the intervals cover {covered:.1%}, and the RMSE is {rmse:.4g}."
        in output.err
    )


@pytest.mark.parametrize("model", ["additive", "refined"])
def test_the_csv_of_the_rules_has_one_number_to_a_cell(run, model):
    run("fit", "auto_mpg", "--model", model, "--save", "m.json")
    frame = pd.read_csv(io.StringIO(run("rules", "m.json", "--format", "csv").out))
    words = {"rule", "label", "input", "second input", "operation"}
    assert set(frame.select_dtypes(exclude=["number", "bool"])) <= words
    assert frame.select_dtypes("number").count().sum() > 40


def test_a_warning_comes_once_and_its_advice_can_be_followed(run):
    rng = np.random.default_rng(0)
    pd.DataFrame(rng.normal(size=(200, 21))).add_prefix("c").to_csv(
        "wide.csv", index=False
    )
    fit = ["fit", "wide.csv", "--target", "c0", "--model", "cfcm", "--contexts", "2"]
    with warnings.catch_warnings(action="always"):
        said = run(*fit).err.splitlines()
        assert len(said) == len(set(said))
        advice = re.search(r"Try fuzzifier=(\d\.\d+)", said[0])[1]
        assert "distinct" not in run(*fit, "--fuzzifier", advice).err
