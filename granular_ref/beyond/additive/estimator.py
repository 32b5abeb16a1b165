"""Ours, not the papers': a model that is exactly what it prints."""

from collections.abc import Mapping
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from granular_ref._support import blas
from granular_ref._support.arrays import Array, map_chunks
from granular_ref._support.parameters import Seed
from granular_ref.beyond.additive.directions import known_directions
from granular_ref.beyond.additive.learning import Fit
from granular_ref.beyond.additive.problem import Settings
from granular_ref.beyond.additive.scorecard import Scorecard
from granular_ref.beyond.additive.wording import Writer
from granular_ref.beyond.base import MAX_INPUTS, IntervalModel, checked_request
from granular_ref.inputs.intake import prediction_rows
from granular_ref.inputs.training import Training
from granular_ref.rules.explanation import Account
from granular_ref.rules.rule import Level
from granular_ref.rules.rule_list import Rules
from granular_ref.rules.support import Support

TINY = 1e-9  # a sum this small beside its terms is rounding


class AdditiveGranularRegressor(IntervalModel):
    """A model that fits on one page, and is exactly what it prints.

    Its answer is a base plus a few rules. A rule is a curve on one input or a table on two,
    and no input is in more than one rule. Where a target is better told in ratios the rules
    multiply, and for a target with two values they give a chance. It takes a table as it
    is, with text, dates and gaps.

    Args:
        max_rules: The most rules, up to 64.
        coverage: The share of new rows that the intervals should cover, going by held-out
            errors. None makes them as wide as maximises PI. For a chance, it is the level
            of the interval around that chance.
        monotonic_cst: Inputs whose direction is known: 1 if the answer can only rise with
            one, and -1 if it can only fall. A dict by name, or a value for every column,
            with 0 for no constraint.
        cv: The number of folds, or any scikit-learn splitter. A splitter says what a new
            row is, and so sets the widths. None is 5.
        max_rows: Learn from a sample of at most this many rows, which always holds the
            ends of each column and of the target. None takes all.
        random_state: The seed for the folds and the sample.

    Attributes:
        scorecard_ (Scorecard): The printed numbers.
        coverage_ (float): The coverage that was asked for, or that the best PI came to.
        outcomes_ (list[str]): If the target was two words, those. The answer is the chance
            of the second.

    Examples:
        >>> rng = np.random.default_rng(0)
        >>> X = rng.integers(3, size=(600, 2))
        >>> y = 10 * (X[:, 0] == 1) + rng.normal(size=600)
        >>> model = AdditiveGranularRegressor(random_state=0).fit(X, y)
        >>> len(model.rules_), model.predict([[0, 2], [1, 2]]).round()
        (1, array([ 0., 10.]))

    References:
        S. N. Wood (2017). Generalized Additive Models: An Introduction with R, 2nd
        edition. Chapman and Hall/CRC.

        D. J. C. MacKay (1992). Bayesian interpolation. Neural Computation 4(3), 415-447.
    """

    _poor_score = False
    _max_inputs = MAX_INPUTS

    def __init__(
        self,
        max_rules: int = 24,
        *,
        coverage: float | None = 0.9,
        monotonic_cst: Mapping[str, int] | ArrayLike | None = None,
        cv: Any = None,
        max_rows: int | None = 20_000,
        random_state: Seed = None,
    ) -> None:
        self.max_rules = max_rules
        self.coverage = coverage
        self.monotonic_cst = monotonic_cst
        self.cv = cv
        self.max_rows = max_rows
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: ArrayLike, groups: ArrayLike | None = None) -> Self:
        """Learn from a table or an array X, and the targets y.

        With `groups`, such as each row's patient, the intervals are those for new groups.
        With a column of dates, they are those for later rows.
        """
        with self._fitting(X, y, groups) as data, blas.one_thread():
            request = checked_request(self)
            encoding = self._columns()
            directions = known_directions(self.monotonic_cst, encoding)
            settings = Settings(int(self.max_rules), directions)

            def learn(sample: Training, whole: Training) -> Fit:
                return Fit.of(sample, whole, encoding, settings)

            found = self._calibrated(learn, data, request)
            self.encoding_ = found.fit.encoding
            self.scorecard_ = Scorecard(
                **vars(found.fit.rules),
                widths=found.shape.stretched(found.stretch),
                limits=found.limits,
                left_out=found.fit.left_out,
            )
            self.support_ = self._support(data)
        return self

    def contributions(self, X: ArrayLike) -> Array:
        """Each rule's part in each row's answer, shape (n, rules).

        With `base_` they add up to the mode; to its logarithm if the model multiplies; or
        to the log-odds of a chance.
        """
        rows = prediction_rows(self, X).X
        card = self.scorecard_
        width = len(card.tables) + card.is_limited
        return map_chunks(lambda x: card.contributions(x, self._columns()), rows, width)

    @property
    def multiplies_(self) -> bool:
        """Whether the rules are factors."""
        return self.scorecard_.link == "log"

    @property
    def base_(self) -> float:
        """What the contributions are added to."""
        base = self.scorecard_.base
        return float(np.log(base)) if self.multiplies_ else base

    @property
    def _gives_chances(self) -> bool:
        return self.scorecard_.link == "logit"

    def _support(self, data: Training) -> Support:
        """Each table speaks of every row, and the limits of those that they stop."""
        card = self.scorecard_
        Y = self._answer(data)
        covered = (Y[:, 0] <= data.y) & (data.y <= Y[:, 2])
        spoken_of = [covered] * len(card.tables)
        spoken_of += [covered[np.isin(Y[:, 1], card.limits)]]
        counts = np.array([[len(rows), rows.sum()] for rows in spoken_of], int)
        return Support(*counts.reshape(-1, 2).T)

    def _limits(self) -> Array:
        return self.scorecard_.limits

    def _infer(self, X: Array) -> Array:
        return self.scorecard_.granules(X, self._columns())

    def _account(self, x: Array, levels: dict[str, Level]) -> Account:
        return Account(Rules(()), np.empty(0), np.empty(0), {}, tabulated=False)

    def _breakdown(self, X: Array) -> tuple[float, str, Array]:
        """Each column's part in the sum of the rules, scaled to the answer."""
        card = self.scorecard_
        shares = card.shares(X, self._columns())
        total = shares.sum(axis=0)
        start = float(card.mode_at(np.zeros(1))[0])
        slope = (
            1.0
            if card.link == "identity"
            else np.ptp(card.mode_at(np.array([-TINY, TINY]))) / (2 * TINY)
        )
        per_term = np.full(len(X), slope)
        cancels = np.abs(total) <= TINY * np.abs(shares).sum(axis=0)
        np.divide(card.mode_at(total) - start, total, out=per_term, where=~cancels)
        return start, "the base", (shares * per_term).T

    def _writer(self) -> Writer:
        return Writer(
            self.scorecard_,
            self._columns(),
            self.target_name_,
            self._event(),
            self._aim(),
        )

    def _rules(self) -> Rules:
        span = float(np.ptp(self.target_range_))
        return self._writer().rules(span, self.support_, self._time_notes())
