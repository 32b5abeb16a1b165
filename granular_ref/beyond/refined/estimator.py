"""Ours, not the papers': a few tuned rules with trends, curves and learned spreads."""

import warnings
from functools import partial
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from granular_ref._support import blas
from granular_ref._support.arrays import Array, map_chunks
from granular_ref._support.parameters import Seed, check_option, draw_seed, generator
from granular_ref.adapters.overrides import is_overridden
from granular_ref.beyond.base import MAX_INPUTS, IntervalModel, checked_request
from granular_ref.beyond.intervals import Calibrated
from granular_ref.beyond.likelihood import Likelihood
from granular_ref.beyond.refined import export, learning, summaries, wording
from granular_ref.beyond.refined.fit import Fit
from granular_ref.beyond.refined.local_rules import Blend, LocalRules
from granular_ref.beyond.refined.tuning import Tuner
from granular_ref.clustering.backend import uses_kernel
from granular_ref.clustering.estimators import ContextFCM
from granular_ref.clustering.merging import MergedCentresWarning
from granular_ref.held_out.folds import is_splitter
from granular_ref.inputs.intake import prediction_rows
from granular_ref.inputs.training import Training
from granular_ref.models.granular import GranularRegressor
from granular_ref.rules.explanation import Account
from granular_ref.rules.rule import Level
from granular_ref.rules.rule_list import Rules
from granular_ref.rules.support import Support

#: The clustering that the gates start from is nearly crisp, and need not settle.
START = {"fuzzifier": 1.5, "max_iter": 20, "init": "k-means++"}


class RefinedGranularRegressor(IntervalModel):
    """Our most accurate model: fuzzy rules with trends, over a curve for each input.

    It takes a table as it is, with text, dates and gaps. The training rows choose the
    number of rules, the penalty on each input, and each rule's two spreads. `rules_`
    prints a summary of each rule, and `rules_.to_frame()` is the whole model. For a
    target with two values it gives a chance.

    Args:
        max_rules: The most rules, up to 64. It takes fewer when they do as well.
        coverage: The share of new rows that the intervals should cover, going by held-out
            errors. None makes them as wide as maximises PI. For a chance, it is the level
            of the interval around that chance.
        cv: The number of folds, or any scikit-learn splitter. A splitter says what a new
            row is, and so sets the widths. None is 5.
        clustering: "cfcm" or "cgk", for the starting prototypes.
        max_rows: Learn from a sample of at most this many rows, which always holds the
            ends of each column and of the target. None takes all.
        backend: "kernel" or "numpy", for the starting prototypes.
        random_state: The seed for the prototypes, the folds and the sample.

    Attributes:
        local_rules_ (LocalRules): The fitted numbers.
        coverage_ (float): The coverage that was asked for, or that the best PI came to.
        outcomes_ (list[str]): If the target was two words, those. The answer is the chance
            of the second.

    Examples:
        >>> X = np.linspace(-1, 1, 200)[:, None]
        >>> model = RefinedGranularRegressor(max_rules=2, random_state=0)
        >>> model.fit(X, abs(X[:, 0])).predict([[-0.5], [0.8]]).round(1)
        array([0.5, 0.8])

    References:
        T. Takagi and M. Sugeno (1985). Fuzzy identification of systems and its
        applications to modeling and control. IEEE Transactions on Systems, Man, and
        Cybernetics 15(1), 116-132.

        D. J. C. MacKay (1992). Bayesian interpolation. Neural Computation 4(3), 415-447.
    """

    _poor_score = False
    _max_inputs = MAX_INPUTS

    def __init__(
        self,
        max_rules: int = 24,
        *,
        coverage: float | None = 0.9,
        cv: Any = None,
        clustering: str = "cfcm",
        max_rows: int | None = 20_000,
        backend: str = "kernel",
        random_state: Seed = None,
    ) -> None:
        self.max_rules = max_rules
        self.coverage = coverage
        self.cv = cv
        self.clustering = clustering
        self.max_rows = max_rows
        self.backend = backend
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: ArrayLike, groups: ArrayLike | None = None) -> Self:
        """Learn from a table or an array X, and the targets y.

        With `groups`, such as each row's patient, the intervals are those for new groups.
        With a column of dates, they are those for later rows.
        """
        with self._fitting(X, y, groups) as data, blas.one_thread():
            request = checked_request(self)
            if is_overridden(self, "firing_strengths"):
                raise ValueError(
                    "The refined model tunes its own firing strengths, and so cannot follow "
                    f"those of {type(self).__name__}. Write predict_granule instead."
                )
            check_option("clustering", self.clustering, ("cfcm", "cgk"))
            uses_kernel(self.backend)
            encoding = self._columns()
            rng = generator(request.seed)
            cluster = partial(self._prototypes, rng)
            retunes = not data.is_independent or is_splitter(self.cv)

            def tuned(rows: Training, options: list[Likelihood]) -> tuple[Blend, Tuner]:
                return learning.learn(
                    rows, encoding, options, int(self.max_rules), cluster
                )

            def learn(sample: Training, whole: Training) -> Fit:
                return Fit.of(tuned, sample, whole, encoding, rng, retunes)

            self._keep(self._calibrated(learn, data, request), data)
        return self

    def firing_strengths(self, X: ArrayLike) -> Array:
        """z, shape (n, rules), in the order of `rules_`. Each row sums to 1."""
        rows = prediction_rows(self, X).X
        rules = self.local_rules_
        return map_chunks(lambda chunk: rules.parts(chunk).z.T, rows, len(rules.gates))

    def _prototypes(
        self, rng: np.random.Generator, X: Array, y: Array, P: int, C: int
    ) -> Array:
        shared: dict[str, Any] = {
            "backend": self.backend,
            "random_state": draw_seed(rng),
        }
        shared |= START
        model: Any = ContextFCM(C, **shared)
        if P > 1:
            shared |= {"clustering": self.clustering, "scale": False, "bias": False}
            model = GranularRegressor(P, C, contexts="quantile", **shared)
        with warnings.catch_warnings(action="ignore", category=MergedCentresWarning):
            return model.fit(X, y).cluster_centers_

    def _keep(self, found: Calibrated[Fit], data: Training) -> None:
        """Store the rules, and a summary of the rows that each leads."""
        blend = found.fit.blend
        self.encoding_ = found.fit.encoding
        centres, sharpness = export.prototypes(
            blend.gates, blend.parts(found.fit.data.X)
        )
        self.local_rules_ = rules = LocalRules(
            **vars(blend),
            spreads=found.shape.spreads.stretched(found.stretch),
            limits=found.limits,
            centres=centres,
            sharpness=sharpness,
        )

        def granules_and_leader(X: Array) -> Array:
            parts = rules.parts(X)
            return np.column_stack([rules.granules(parts), parts.z.argmax(axis=0)])

        both = map_chunks(granules_and_leader, data.X, 4)
        Y = self._widened(both[:, :3], data)
        led_by = both[:, 3].astype(int)
        self.support_: Support | None = Support.of(led_by, len(centres), data.y, Y)
        self.summaries_: list[summaries.Summary] | None = summaries.summarise(
            data.X,
            Y,
            led_by,
            len(centres),
            self._plain_modes,
            self._columns(),
            self.feature_importances_,
            self.target_range_,
            self._gives_chances,
        )

    @property
    def _gives_chances(self) -> bool:
        return self.local_rules_.link == "logit"

    def _limits(self) -> Array:
        return self.local_rules_.limits

    def _infer(self, X: Array) -> Array:
        return self.local_rules_.infer(X)

    def _account(self, x: Array, levels: dict[str, Level]) -> Account:
        _, z, values, *_ = self.local_rules_.parts(x)
        return Account(self._rules(), z[:, 0], values[:, 0], {}, tabulated=False)

    def _rules(self) -> Rules:
        return wording.as_rules(self)
