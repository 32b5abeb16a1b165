import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sklearn.base import clone

from granular_ref import GranularRegressor, TreeGranularRegressor
from granular_ref.beyond.evaluation import fit_encoded
from granular_ref.rules.attribution import shapley
from granular_ref.rules.effects import Effect
from tests.conftest import curve
from tests.regressors import GRANULAR, small

NAMES = ["<b>x</b>", "=1+1", "a_b & 5%", "$x$", "a|b\n\\end{c}"]
X, Y = pd.DataFrame(curve(d=5)[0], columns=NAMES), pd.Series(curve(d=5)[1], name="<i>y")


@pytest.mark.parametrize("name", sorted(GRANULAR.keys() - {"additive"}))
def test_the_firings_add_up_to_the_answer(name):
    model = clone(GRANULAR[name]).set_params(random_state=0).fit(X, Y)
    explanation = model.explain(X.iloc[7])
    _, z, values, shares = map(
        np.array, zip(*[(0, *f[1:]) for f in explanation.firings])
    )
    assert_allclose(explanation.granule, np.asarray(model.predict_granule(X))[7])
    assert z @ values == pytest.approx(explanation.granule.mode)
    assert (z.sum(), shares.sum()) == pytest.approx((1, 1))
    assert (np.diff(z) <= 0).all()
    assert {f.rule.title for f in explanation.firings} <= {
        rule.title for rule in model.rules_
    }
    assert "Outside" not in str(explanation).split("\n\n")[0]
    assert "Outside the training data: =1+1 is 7," in str(
        model.explain([0.5, 7, 0.5, 0.5, 0.5])
    )
    for page in (explanation._repr_html_(), model.rules_._repr_html_()):
        assert "<b>" not in page
        assert "<i>" not in page


def test_an_explanation_worked_by_hand():
    model = GranularRegressor(2, 1).fit([[0], [3]], [10, 40])
    assert str(model.explain([1])).splitlines() == [  # distances 1 and 2: z = 0.8, 0.2
        "y is low: about 16, between 10 and 40.",
        "  rule  strength  value  share  if",
        "  R1    80%       10     50%    x0 is about 0",
        "  R2    20%       40     50%    x0 is about 3",
    ]


def test_it_goes_down_through_a_tree_and_the_submodels():
    tree = TreeGranularRegressor(small(), max_nodes=None).fit(X, Y)
    parts = tree.explain(X.iloc[[0]]).parts
    assert list(parts) == ["node 3", "node 2", "node 1"]
    assert parts["node 1"].granule.mode == tree.node_granules(X)["node 1"].mode[0]
    model = clone(GRANULAR["aggregated"]).fit(X, Y)
    assert_allclose(
        list(model.explain(X.iloc[0]).parts.values()), model.submodel_predictions(X)[0]
    )


def test_a_row_by_name_or_by_position():
    model, row = small().fit(X, Y), X.iloc[3]
    forms = [row, row[::-1], dict(row), row.to_numpy(), X.iloc[[3], ::-1], [list(row)]]
    assert len({str(model.explain(form)) for form in forms}) == 1
    for bad, message in [
        (row[1:], "lacks"),
        (X, "one row"),
        ([1, 2], "5 inputs"),
        (row * np.nan, "NaN"),
    ]:
        with pytest.raises(ValueError, match=message):
            model.explain(bad)


def test_names_stay_text_in_every_export():
    rules = small().fit(X, Y).rules_
    for fragment in (
        r"\textless{}b\textgreater{}x",
        r"a\_b \& 5\%",
        r"\$x\$",
        r"\textbackslash{}end\{c\}",
    ):
        assert fragment in rules.to_latex()
    for fragment in ("&lt;b&gt;x", r"a\_b &amp; 5%", "&#36;x&#36;", r"a\|b \\end"):
        assert fragment in rules.to_markdown()
    assert len(rules.to_text().splitlines()) == len(rules) + 1
    assert not any(column.startswith("=") for column in rules.to_frame())


def test_the_frame_holds_the_fitted_numbers():
    model = small().fit(X, Y)
    frame = model.rules_.to_frame()
    assert_allclose(frame.filter(like="centre"), model.cluster_centers_)
    assert_allclose(
        frame[["lower", "mode", "upper"]], model.contexts_.repeat(2, axis=0)
    )


def test_categories_read_naturally():
    frame = pd.DataFrame({"smoker": ["yes", "yes", "no"] * 3, "size": list("LMS") * 3})
    model = fit_encoded(GranularRegressor(2, 1), frame, [0, 0, 1] * 3, None)
    assert "IF smoker is yes and size is L (50%) or M (50%) THEN" in str(model.rules_)
    assert "IF smoker is no and size is S THEN" in str(model.rules_)


@pytest.mark.parametrize("name", GRANULAR)
def test_the_inputs_add_up_to_the_answer(name):
    model = clone(GRANULAR[name]).set_params(random_state=0).fit(X, Y)
    explanation = model.explain(X.iloc[0])
    start, _, shares = explanation.breakdown
    assert start + sum(share.adds for share in shares) == pytest.approx(
        explanation.granule.mode
    )
    found = {effect.name: effect.direction for effect in model.effects(X)[:2]}
    assert found == {NAMES[0]: "rises", NAMES[-1]: "falls"}


def test_shapley_shares_worked_by_hand():
    # From (0, 0, 0) to (2, 3, 1): the product of 6 is split evenly, and the last adds 5.
    spans = [slice(j, j + 1) for j in range(3)]
    shares = shapley(
        lambda x: x[:, 0] * x[:, 1] + 5 * x[:, 2],
        np.array([[2.0, 3, 1]]),
        np.zeros(3),
        spans,
    )
    assert_allclose(shares, [[3, 3, 5]])


@pytest.mark.parametrize(
    ("means", "words"),
    [
        ([0, 5, 4.9, 9], "rises"),
        ([0, 9, 2, 2], "rises, then falls"),
        ([9, 0, 1, 8], "falls, then rises"),
    ],
)
def test_the_direction_of_an_effect(means, words):
    assert Effect("x", "number", 1, [1.0, 2, 3, 4], np.array(means)).direction == words


def test_the_summary_counts_the_rows_that_each_rule_leads():
    model = small().fit(X, Y)
    led_by = model.firing_strengths(X).argmax(axis=1)
    granules = model.predict_granule(X)
    inside = (granules.lower <= Y) & (granules.upper >= Y)
    summary = model.rules_.summary()
    assert summary["rows"].tolist() == np.bincount(led_by, minlength=8).tolist()
    assert_allclose(summary["covered"].dropna(), inside.groupby(led_by).mean())


def test_latex_takes_greek_and_can_break_between_rules():
    rules = small().fit(X.set_axis(["α", "Δé", "µm", "ά", "Ρ"], axis=1), Y).rules_
    assert rules.to_latex().count(r"\begin{tabular}") == len(rules) + 1
    assert r"$\alpha$ is about" in rules.to_latex()
    assert set(rules.to_latex()) - set(map(chr, range(128))) == {"é"}
