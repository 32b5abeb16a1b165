"""The additive model's equations, against solutions that share no code with them."""

from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy.optimize import minimize
from scipy.special import expit
from sklearn.isotonic import isotonic_regression

from granular_ref.beyond.additive import coarsening, evidence, penalised, terms, turns
from granular_ref.beyond.additive.axis import Axis
from granular_ref.beyond.additive.intercepts import Intercepts
from granular_ref.beyond.additive.scorecard import Sum, Table, Widths
from granular_ref.beyond.knots import knots, shapes
from granular_ref.beyond.likelihood import Likelihood
from granular_ref.columns import Encoding

N = 120
RNG = np.random.default_rng(0)
X = np.c_[RNG.uniform(0, 3, N), RNG.normal(size=N)]
GROUPS = RNG.integers(10, size=N)
ETA = np.sin(2 * X[:, 0]) + X[:, 1] / 2 + RNG.normal(0, 0.5, 10)[GROUPS]
Y = ETA + RNG.normal(0, 0.3, N)
ENCODING = Encoding.of_numbers(X, ["x", "z"])
FIRST, SECOND = (terms.of_column(j, X, ENCODING) for j in range(2))
PAIR = terms.of_pair(FIRST, SECOND)
VARIANCES = {
    FIRST: np.array([0.3, 2, 0.5]),
    SECOND: np.array([1, 0.1, 0.1]),
    PAIR: np.array([0.2]),
}


def fitted(variances, y=Y, link="identity", groups=None, rounds=1, updates=0):
    likelihood = Likelihood(link, y, 0.0, 1.0)
    return penalised.fit(
        likelihood, variances, groups, likelihood.start(), rounds, updates
    )


def covariance(variances, group_variance=0):
    """Of the targets, over the noise's variance, as one n × n matrix."""
    K = np.eye(N) + group_variance * (GROUPS[:, None] == GROUPS)
    return K + sum(t.design.T * (t.parts @ v) @ t.design for t, v in variances.items())


def generalised_least_squares(K):
    """The fit, and the restricted log likelihood with the noise profiled out."""
    inverse = np.linalg.inv(K)
    centred = Y - inverse.sum(axis=0) @ Y / inverse.sum()
    noise = centred @ inverse @ centred / (N - 1)
    log_likelihood = (
        -(N * np.log(noise) + np.linalg.slogdet(K)[1] + np.log(inverse.sum()) + N - 1)
        / 2
    )
    return Y - inverse @ centred, log_likelihood, noise


def test_a1_and_a2_worked_by_hand():
    rows = np.array([[1.0, 0], [9, 1]])
    x, z = Axis(0, np.array([0.0, 4, 8])), Axis(1, np.array([0.0, 1]))
    curve = Table([x], np.array([[-8.0], [0], [2]]))
    assert_allclose(curve.at(rows, ENCODING), [0.75 * -8, 2])
    table = Table([x, z], np.array([[1.0, -3], [-2, 6], [0, 6]]))
    assert_allclose(table.at(rows, ENCODING), [0.75 * 1 + 0.25 * -2, 6])
    assert_allclose(Sum("identity", 10, [curve]).modes(rows, ENCODING), [4, 12])
    assert_allclose(Sum("log", 10, [curve]).modes(rows, ENCODING), 10 * np.exp([-6, 2]))
    assert_allclose(Sum("logit", 1, [curve]).modes(rows, ENCODING), expit([-5, 3]))
    factor = Table([z], np.log([[1], [1.5]]))
    widths = Widths(
        np.array([0.0, 20]), np.array([1.0, 3]), np.array([2.0, 2]), False, [factor]
    )
    assert_allclose(
        widths.at(np.array([5.0, 30]), rows, ENCODING), [[1.5, 4.5], [2, 3]]
    )


def test_an_unseen_code_is_the_mean_over_the_rows():
    codes = Table(
        [Axis(0, np.array([1.0, 5]), np.array([0.75, 0.25]))], np.array([[4.0], [8]])
    )
    assert_allclose(codes.at(np.array([[5.0, 0], [3, 0], [9, 0]]), ENCODING), [8, 5, 5])


@pytest.mark.parametrize("group_variance", [0, 2.0])
def test_a3_and_a4_at_fixed_penalties_equal_the_dense_solution(group_variance):
    groups = Intercepts(GROUPS, group_variance) if group_variance else None
    found = fitted(VARIANCES, groups=groups)
    eta, log_likelihood, noise = generalised_least_squares(
        covariance(VARIANCES, group_variance)
    )
    assert_allclose(found.eta, eta, atol=1e-10)
    assert (found.noise, found.evidence()) == pytest.approx((noise, log_likelihood))


@pytest.mark.parametrize("link", ["log", "logit"])
def test_a3_under_a_link_equals_a_general_minimiser(link):
    rng = np.random.default_rng(1)
    y = 1.0 * (
        rng.poisson(np.exp(ETA)) if link == "log" else rng.random(N) < expit(ETA)
    )
    design = np.vstack(
        [
            np.ones(N),
            *(t.design * np.sqrt(t.parts @ v)[:, None] for t, v in VARIANCES.items()),
        ]
    )

    def cost(b):
        eta = b @ design
        total, mean = (
            (np.exp(eta),) * 2 if link == "log" else (np.logaddexp(0, eta), expit(eta))
        )
        pull = np.append(0, b[1:])
        return (total - y * eta).sum() + pull @ pull / 2, design @ (mean - y) + pull

    best = minimize(cost, np.zeros(len(design)), jac=True, method="BFGS", tol=1e-10).x
    assert_allclose(
        fitted(VARIANCES, y, link, rounds=12).solution.scaled, best, atol=1e-5
    )


def test_a5_climbs_to_the_top_of_the_marginal_likelihood():
    def restricted(v, group_variance):
        _, log_likelihood, noise = generalised_least_squares(
            covariance({FIRST: v}, group_variance)
        )
        return log_likelihood + np.log(noise) / 2

    best = minimize(lambda p: -restricted(np.exp(p[:3]), np.exp(p[3])), np.zeros(4))
    for updates, miss in [(200, 0.01), (penalised.ROUNDS**2, 0.3)]:
        found = fitted({FIRST: np.ones(3)}, groups=Intercepts(GROUPS), updates=updates)
        assert (
            restricted(found.variances[FIRST], found.intercepts.variance)
            > -best.fun - miss
        )


def test_what_a_term_adds_is_the_ratio_of_two_dense_densities():
    smaller = {term: VARIANCES[term] for term in (FIRST, SECOND)}
    y = Y + X[:, 0] * X[:, 1]
    posterior = fitted(smaller, y, groups=Intercepts(GROUPS, 2.0))
    gain, _, variance = evidence.of_new_term(posterior, PAIR)

    def density(variances, noise):
        K = covariance(variances, 2.0) + 1e6
        return -(y @ np.linalg.solve(K, y) / noise + np.linalg.slogdet(K)[1]) / 2

    larger = smaller | {PAIR: variance}
    assert gain == pytest.approx(
        density(larger, posterior.noise) - density(smaller, posterior.noise), abs=1e-3
    )
    posterior = fitted(larger, y, groups=Intercepts(GROUPS, 2.0))
    adds = density(larger, posterior.noise) - density(smaller, posterior.noise)
    for excess, count in [(-0.01, 3), (0.01, 2)]:
        kept = evidence.kept_terms(
            posterior, lambda t, _, p=adds + excess: p if t is PAIR else -np.inf
        )
        assert len(kept) == count


@given(st.lists(st.integers(-9, 9), min_size=2, max_size=6), st.floats(0.1, 30))
def test_the_fewest_points_are_the_best_of_all_subsets(heights, price):
    values = np.array(heights, float)
    points, rows = np.arange(len(values)) ** 2.0, 1 + np.arange(len(values)) % 3

    def cost(kept):
        line = np.interp(points, points[list(kept)], values[list(kept)])
        return rows @ (values - line) ** 2 + price * len(kept)

    subsets = (
        s
        for size in range(len(values))
        for s in combinations(range(len(values)), size + 1)
    )
    found = coarsening.fewest_points(points, values[:, None], rows[:, None], price)
    assert cost(found) == pytest.approx(min(map(cost, subsets)))


def test_levels_merge_while_that_costs_less_than_the_price():
    values, rows = np.array([[0.0], [5], [1], [5.2]]), np.full((4, 1), 2.0)
    # Joining two levels of two rows each costs their squared distance.
    groups = [
        coarsening.merged_levels(values, rows, price).tolist()
        for price in (0.03, 0.05, 1.1)
    ]
    assert groups == [[0, 1, 2, 3], [0, 1, 2, 1], [0, 1, 0, 1]]


@given(st.lists(st.integers(-9, 9), min_size=2, max_size=8))
def test_a_constrained_fit_is_isotonic_regression(heights):
    values = np.array(heights, float)
    rows = 1.0 + np.arange(len(values)) % 3
    found = turns.constrained(
        values, np.diag(rows**-0.5), np.diff(np.eye(len(values)), axis=0)
    )
    assert_allclose(found, isotonic_regression(values, sample_weight=rows), atol=1e-8)


def test_knots_are_round_and_the_shapes_are_uncorrelated():
    x = np.random.default_rng(0).lognormal(size=5000)
    points = knots(x)
    assert len(points) >= 20
    assert max(len(f"{point:g}") for point in points) <= 5
    values = shapes(np.arange(8.0).repeat(9), np.arange(8.0)).values
    assert_allclose(values.T @ values / 8, np.eye(7), atol=1e-12)
    assert_allclose(np.diff(values[:, 0], 2), 0, atol=1e-12)


def test_a_table_of_two_numbers_has_few_shapes():
    assert len(PAIR.design) < len(FIRST.design) * len(SECOND.design) / 2
