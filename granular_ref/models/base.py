"""What every granular regressor shares."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import cache
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from granular_ref._support.arrays import Array, map_chunks, spread_rows
from granular_ref._support.scaling import column_range
from granular_ref._support.validation import fresh_fit
from granular_ref.adapters.overrides import require_inherited_answer
from granular_ref.columns import Encoding
from granular_ref.granules.contexts import label_of
from granular_ref.granules.triangular import Triangular, as_triangular
from granular_ref.inputs import intake
from granular_ref.inputs.training import Rows, Training
from granular_ref.rules import attribution, explaining
from granular_ref.rules.categories import indicator_levels
from granular_ref.rules.effects import Effects
from granular_ref.rules.explanation import Account, Explanation
from granular_ref.rules.rule import Level
from granular_ref.rules.rule_list import Rules

MEAN_ROWS = 4096
#: Where five labels change, as shares of the target's range.
EVEN_CUTS = np.array([1, 3, 5, 7]) / 8


class NoContextsError(ValueError, AttributeError):
    """Contexts were asked of a model whose granules are made another way."""


class GranularModel(RegressorMixin, BaseEstimator, ABC):
    """A regressor whose answer is a triangular fuzzy number.

    Every regressor here has these members. To vary one, subclass it and write your own
    `fit` or `predict_granule`: `predict` and every wrapper then go by yours. A model
    of your own needs just those two methods.

    Attributes:
        input_names_ (list[str]): The inputs: the column names, or x0, x1, ... for an array.
            A category has an input for each level, such as "town=Oslo".
        target_name_ (str): The name of the target, or y.
        input_range_ (Array): Each input's training minimum and maximum, shape (2, d).
        target_range_ (Array): The target's, shape (2,).
        encoding_ (Encoding): How the user's columns become inputs. None for one of the
            papers' models that was given numbers.

    Examples:
        >>> from granular_ref import GranularRegressor
        >>> class Cautious(GranularRegressor):
        ...     def predict_granule(self, X):
        ...         return super().predict_granule(X) + Triangular(-5, 0, 5)
        >>> np.asarray(Cautious(2, 1).fit([[0], [3]], [10, 40]).predict_granule([[0]]))
        array([[ 5., 10., 45.]])
    """

    #: scikit-learn's tag for a model that fits too loosely for its check on accuracy.
    #: The papers' modes are drawn toward the middle of the target's range.
    _poor_score = True
    #: Whether any table is taken as it is, with text and gaps. The papers take numbers.
    _takes_tables = False

    @abstractmethod
    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Learn from the rows X, an array or a DataFrame, and the targets y."""

    def predict(self, X: ArrayLike) -> Array:
        """The modal value of each row's granule, shape (n,)."""
        Y = self.predict_granule(X)
        return (Y if isinstance(Y, Triangular) else as_triangular(Y)).mode

    def predict_granule(self, X: ArrayLike) -> Triangular:
        """Each row's granule, with `.lower`, `.mode` and `.upper` of shape (n,)."""
        return Triangular(*self._answer(intake.prediction_rows(self, X)).T)

    def explain(self, row: Any) -> Explanation:
        """Account for one answer: what each input adds, and the rules that fired.

        `row` is one row of X: a sequence, or a dict, Series or DataFrame by name.
        """
        check_is_fitted(self)
        require_inherited_answer(self, "explain")
        return explaining.explain(self, intake.single_row(self, row))

    def effects(self, X: ArrayLike) -> Effects:
        """Which columns matter over the rows X, and which way each moves the mode."""
        require_inherited_answer(self, "effects")
        rows = intake.prediction_rows(self, X)
        return attribution.effects(
            self._plain_modes, rows.X, self._columns(), self._answer_name()
        )

    @property
    def categories_(self) -> dict[str, list[str]]:
        """The levels of each column of categories."""
        check_is_fitted(self)
        return {c.name: c.levels for c in self._columns().columns if c.levels}

    @property
    def missing_(self) -> list[str]:
        """The further marks for a gap that `--missing` named."""
        check_is_fitted(self)
        return self._columns().missing

    @property
    def rules_(self) -> Rules:
        """The if-then rules, in the user's column names and units."""
        check_is_fitted(self)
        rules = self._rules()
        levels = indicator_levels(getattr(self, "encoding_", None))
        return rules.with_levels(levels) if levels else rules

    @property
    def contexts_(self) -> Array:
        """The contexts behind the answer, one row of (lower, peak, upper) each."""
        check_is_fitted(self)
        return self._contexts()

    @classmethod
    @cache  # scikit-learn reads the signature at every clone, which outlasts a small fit
    def _get_param_names(cls) -> list[str]:
        return super()._get_param_names()

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.regressor_tags.poor_score = self._poor_score
        tags.input_tags.allow_nan = self._takes_tables
        return tags

    @contextmanager
    def _fitting(self, X: Any, y: Any, groups: Any = None) -> Iterator[Training]:
        """Check the data, and record its names and ranges. A failed fit is undone."""
        with fresh_fit(self):
            data = X
            if not isinstance(data, Training):
                data = intake.training_rows(self, X, y, groups, self._takes_tables)
            elif self._takes_tables and data.encoding is None:
                data = replace(data, encoding=Encoding.of_numbers(data.X, data.inputs))
            columns = data.encoding.features if data.encoding else data.inputs
            self.n_features_in_ = len(columns)
            if data.named:
                self.feature_names_in_ = np.array(columns, dtype=object)
            self.encoding_ = data.encoding
            self.input_names_ = list(data.inputs)
            self.input_range_ = column_range(data.X)
            sample = data.X[spread_rows(len(data.X), MEAN_ROWS)]
            self.input_means_: Array | None = np.einsum("kj->j", sample / len(sample))
            self.target_name_ = data.target
            self.target_range_ = column_range(data.y[:, None])[:, 0]
            yield data

    def _columns(self) -> Encoding:
        """The encoding, or that of plain numbers if there is none."""
        if self.encoding_:
            return self.encoding_
        return Encoding.of_numbers(
            explaining.reference_row(self)[0][None], self.input_names_
        )

    def _answer_name(self) -> str:
        """What a mode predicts, in words."""
        return self.target_name_

    def _label(self, value: float) -> str:
        low, high = self.target_range_
        return label_of(value, low + EVEN_CUTS * (high - low))

    def _breakdown(self, X: Array) -> tuple[float, str, Array]:
        """A start, words for it, and what each column adds to it in each row."""
        return explaining.by_inputs(self, X)

    def _answer(self, rows: Rows) -> Array:
        """The granules of the user's rows, shape (n, 3)."""
        return self._widened(self._granules(rows.X), rows)

    def _widened(self, Y: Array, rows: Rows) -> Array:
        """A row with a value that training does not know may be anywhere in the range."""
        if rows.unknown is not None:
            unsure = rows.unknown.any(axis=1)
            Y[unsure, 0] = Y[unsure, 0].clip(max=self.target_range_[0])
            Y[unsure, 2] = Y[unsure, 2].clip(min=self.target_range_[1])
        return Y

    def _plain_modes(self, X: Array) -> Array:
        modes = map_chunks(lambda x: self._infer(x)[:, 1:2], X, 1, self._threads())
        return modes[:, 0]

    def _granules(self, X: Array) -> Array:
        return map_chunks(self._infer, X, 3, self._threads())

    def _contexts(self) -> Array:
        raise NoContextsError(f"{type(self).__name__} does not answer from contexts.")

    def _threads(self) -> int:
        return 1

    def _infer(self, X: Array) -> Array:
        """The granules of one chunk of checked rows, shape (n, 3)."""
        raise NotImplementedError(f"{type(self).__name__} needs a predict_granule.")

    def _rules(self) -> Rules:
        """The fitted rules."""
        return Rules((), (f"{type(self).__name__} has no rules to show.",))

    def _account(self, x: Array, levels: dict[str, Level]) -> Account:
        """How the rules answer one checked row, of shape (1, d)."""
        raise NotImplementedError
