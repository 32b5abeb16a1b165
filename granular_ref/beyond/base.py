"""What the additive, refined and calibrated models share."""

from abc import abstractmethod
from collections.abc import Callable
from dataclasses import replace
from typing import Any, ClassVar

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils.validation import check_is_fitted

from granular_ref._support.arrays import Array
from granular_ref._support.parameters import check_integer, check_number, fixed_seed
from granular_ref.beyond.inflation import Inflation
from granular_ref.beyond.intervals import Calibrated, Fit, Request, fit_intervals
from granular_ref.beyond.likelihood import has_two_values
from granular_ref.columns.outcomes import as_numbers
from granular_ref.granules.contexts import label_of
from granular_ref.held_out.folds import FOLDS, is_splitter
from granular_ref.inputs.training import Rows, Training
from granular_ref.models.base import GranularModel
from granular_ref.rules.numbers import FINE, exact, rounded, value_words

#: The quantiles of the target at which its label changes.
LABEL_CUTS = (0.1, 0.3, 0.7, 0.9)
MAX_INPUTS = 1000
MAX_RULES = 64
LEAST_SAMPLE = 10


class IntervalModel(GranularModel):
    """A model of ours: it takes any table, and learns its widths from held-out rows."""

    _takes_tables = True
    __metadata_request__fit: ClassVar = {"groups": True}

    outcomes_: list[str] | None  # the words for 0 and 1, if the target was text
    coverage: float | None
    # A file of an early format may have None for any of these.
    coverage_: float | None
    importances_: Array | None
    inflation_: Inflation | None
    label_cuts_: Array | None

    @property
    def feature_importances_(self) -> Array:
        """For each column, its share of how far the mode moves if its value is unknown."""
        check_is_fitted(self)
        if self.importances_ is None:
            raise AttributeError(
                "This model has no record of its importances. effects(X) finds them."
            )
        columns = self._columns()
        shares = dict(zip(columns.names, self.importances_))
        for column in columns.columns[len(columns.given) :]:
            shares[str(columns.clock)] += shares[column.name]
        return np.array([shares[name] for name in columns.features])

    def _calibrated[F: Fit](
        self, learn: Callable[[Training, Training], F], data: Training, request: Request
    ) -> Calibrated[F]:
        """`fit_intervals`, keeping what every model needs of it."""
        found = fit_intervals(learn, data, request)
        self.coverage_ = found.coverage
        self.importances_ = found.importances
        self.inflation_ = found.inflation
        self.target_range_ = np.array([found.targets.min(), found.targets.max()])
        cuts = np.quantile(found.targets, LABEL_CUTS)
        self.label_cuts_ = None if has_two_values(found.targets) else cuts
        self.outcomes_ = data.outcomes
        return found

    def score(
        self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None
    ) -> float:
        """R² of the modes. For chances it is the Brier skill score."""
        return super().score(X, as_numbers(y, self.outcomes_), sample_weight)

    def _label(self, value: float) -> str:
        if self.label_cuts_ is None:
            return super()._label(value)
        return label_of(value, self.label_cuts_)

    def _widened(self, Y: Array, rows: Rows) -> Array:
        if self.inflation_ is None:
            return super()._widened(Y, rows)
        clock = self._columns().clock_input
        rows = replace(
            rows, unknown=self._columns().with_unseen_codes(rows.X, rows.unknown)
        )
        return self.inflation_.apply(Y, rows, clock, self._limits())

    @abstractmethod
    def _limits(self) -> Array:
        """What every corner is held within."""

    @property
    def _gives_chances(self) -> bool:
        """Whether an answer is a chance, and its interval one for that chance."""
        return False

    def _event(self) -> str:
        """What a chance is of."""
        outcome = self.outcomes_[1] if self.outcomes_ else exact(self.target_range_[1])
        return f"{self.target_name_} is {outcome}"

    def _answer_name(self) -> str:
        if not self._gives_chances:
            return self.target_name_
        is_chance = self.target_range_.tolist() == [0, 1]
        return (
            f"the chance that {self._event()}"
            if is_chance
            else f"the mean {self.target_name_}"
        )

    def _aim(self) -> str:
        """What the intervals are set to cover, as a sentence."""
        if self.coverage_ is None:
            return "The interval was set for the best PI, and its coverage was not recorded."
        share = f"{100 * self.coverage_:.3g}%"
        if self._gives_chances:
            return f"The {share} interval is for the chance itself, and not for the outcome."
        if self.coverage is None:
            covered = f"covered {self.coverage_:.0%} of held-out rows"
            return f"The interval is set for the best PI, and {covered}."
        return f"The interval is set to cover {share} of new rows."

    def _time_notes(self) -> list[str]:
        """How the intervals widen for later times, if they do."""
        if self.inflation_ is None or self.inflation_.period is None:
            return []
        encoding = self._columns()
        kind = encoding.columns[encoding.names.index(str(encoding.clock))].kind
        first, last = self.inflation_.period
        unit = " days" if kind == "date" else ""
        length = rounded(
            self.inflation_.horizon * (last - first), (last - first) / FINE
        )
        return [
            f"Where {encoding.clock} is h{unit} past {value_words(last, kind)}, the interval "
            f"is √(1 + h / {length}) times as wide."
        ]


def checked_request(model: Any) -> Request:
    """The parameters that the additive and refined models have in common."""
    check_integer("max_rules", model.max_rules, 1, MAX_RULES)
    if model.coverage is not None:
        check_number("coverage", model.coverage, 0, 1, ends="()")
    if model.max_rows is not None:
        check_integer("max_rows", model.max_rows, LEAST_SAMPLE)
    if not (model.cv is None or is_splitter(model.cv)):
        check_integer("cv", model.cv, 2)
    cv = FOLDS if model.cv is None else model.cv
    return Request(model.coverage, cv, fixed_seed(model.random_state), model.max_rows)
