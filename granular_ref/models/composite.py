"""What the models that are built from other models share."""

from abc import abstractmethod
from collections.abc import Callable
from typing import Any, ClassVar, Self

from numpy.typing import ArrayLike

from granular_ref._support.arrays import Array
from granular_ref.adapters.overrides import has_custom_answer, require_inherited_answer
from granular_ref.inputs.training import Rows, Training
from granular_ref.models.base import (
    GranularModel,
    NoContextsError,
)
from granular_ref.models.parts import fit_part, granules_of, rules_of
from granular_ref.rules.explanation import Account
from granular_ref.rules.rule import Level
from granular_ref.rules.rule_list import Rules

#: From a template and its rows to a fitted part.
Fitter = Callable[[Any, Training], Any]


class Composite(GranularModel):
    """A model whose answer comes from a final part, which other parts may feed."""

    estimator_: Any

    __metadata_request__fit: ClassVar = {"groups": True}

    def fit(self, X: ArrayLike, y: ArrayLike, groups: ArrayLike | None = None) -> Self:
        """Learn from the rows X and the targets y. Rows of one group are held out together."""
        with self._fitting(X, y, groups) as data:
            self._fit(data, fit_part)
        return self

    @abstractmethod
    def _fit(self, data: Training, fit_final: Fitter) -> None:
        """Fit the parts, and the final one by `fit_final`."""

    @property
    def _final_part(self) -> Any:
        return self.estimator_

    def _final_inputs(self, X: Array) -> Array:
        """What the final part sees of a chunk of rows."""
        return X

    def _infer(self, X: Array) -> Array:
        named = hasattr(self, "feature_names_in_")
        return granules_of(self._final_part, Rows(X, self.input_names_, named))

    def _contexts(self) -> Array:
        if not hasattr(part := self._final_part, "contexts_"):
            name = type(part).__name__
            raise NoContextsError(f"{name} does not answer from contexts.")
        return part.contexts_

    def _threads(self) -> int:
        part = self._final_part
        return 1 if has_custom_answer(part) else part._threads()

    def _rules(self) -> Rules:
        return rules_of(self._final_part)

    def _account(self, x: Array, levels: dict[str, Level]) -> Account:
        require_inherited_answer(self._final_part, "explain")
        return self._final_part._account(self._final_inputs(x), levels)
