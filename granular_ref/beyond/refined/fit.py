"""The refined model's rules, with what `fit_intervals` asks of them."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from granular_ref._support.arrays import Array, map_chunks
from granular_ref.beyond.additive.problem import find_codes
from granular_ref.beyond.intervals import crisp
from granular_ref.beyond.likelihood import Likelihood, likelihoods
from granular_ref.beyond.refined.learning import LOCAL_INPUTS
from granular_ref.beyond.refined.local_rules import Blend
from granular_ref.beyond.refined.tuning import Tuner
from granular_ref.beyond.spreads import Errors, Spreads, fit_spreads
from granular_ref.columns import Encoding
from granular_ref.inputs.training import Training

FAINT_GROWTH = 0.02  # per standard deviation; less is not worth a place in the rules
FOLD_STEPS = 15
SHIFT = 0.5  # in means of the target, added to it before a logarithm

#: From shuffled rows, and the likelihoods to try, to rules and their tuning.
Learner = Callable[[Training, list[Likelihood]], tuple[Blend, Tuner]]


@dataclass(frozen=True, eq=False)
class Shape:
    """Spreads whose size is still open."""

    blend: Blend
    spreads: Spreads

    def sides(self, X: Array, answers: Array) -> Array:
        """The left and right spreads, shape (2, n)."""
        parts = self.blend.parts(X)
        return self.spreads.at(parts.z, parts.t[1:]) * self.blend.unit(answers[:, 1])


@dataclass(frozen=True, eq=False)
class Fit:
    """Tuned rules, and how to get them again without some of the rows."""

    learn: Learner
    data: Training
    encoding: Encoding
    places: Array  # of each row among the tuner's, which are shuffled
    blend: Blend
    tuner: Tuner
    retunes: bool  # whether leaving out single rows will not do

    @classmethod
    def of(
        cls,
        learn: Learner,
        data: Training,
        whole: Training,
        encoding: Encoding,
        rng: np.random.Generator,
        retunes: bool,
    ) -> Fit:
        """Learn from `data`. Chances are then moved to add up to the `whole` data's outcomes."""
        order = rng.permutation(len(data.y))
        shuffled = data.take(order)
        blend, tuner = learn(shuffled, likelihoods(shuffled.y, SHIFT))
        if blend.link == "logit":
            eta = map_chunks(lambda X: blend.parts(X).eta[:, None], whole.X, 1)[:, 0]
            blend.trends[:, 0] += tuner.target.likelihood.of(whole.y).offset_for(eta)
        encoding = find_codes(data, encoding)
        return cls(learn, shuffled, encoding, np.argsort(order), blend, tuner, retunes)

    def modes(self, X: Array) -> Array:
        modes = map_chunks(lambda rows: self.blend.parts(rows).mode[:, None], X, 1)
        return self.tuner.target.likelihood.in_users_units(modes[:, 0])

    def answers(self, rows: Training) -> Array:
        return crisp(self.modes(rows.X))

    @cached_property
    def _left_out(self) -> Array:
        tuner = self.tuner
        return tuner.state.mode + tuner.residuals - tuner.left_out_errors()

    def refitted(self, train: Array, held: Array, afresh: bool) -> Array:
        tuner = self.tuner
        likelihood = tuner.target.likelihood
        train, held = np.sort(self.places[train]), self.places[held]
        X = self.data.X[held]
        if afresh:
            blend, _ = self.learn(self.data.take(train), [likelihood.take(train)])
            return crisp(blend.parts(X).mode)
        modes = (
            tuner.retuned(train, held, FOLD_STEPS)
            if self.retunes
            else self._left_out[held]
        )
        unit = tuner.target.scale * (
            likelihood.unit if likelihood.link == "identity" else 1
        )
        eta = self.blend.parts(X).eta + unit * (modes - tuner.state.mode[held])
        return crisp(self.blend.mode_at(eta))

    def _used(self) -> Array:
        """The inputs that spreads may grow along."""
        used = (
            np.abs(np.vstack([self.blend.gates, self.blend.trends])[:, 1:]).sum(axis=0)
            > 0
        )
        used |= len(used) <= LOCAL_INPUTS
        if (clock := self.encoding.clock_input) is not None:
            used[clock] = False  # early errors are large for want of rows, and no guide
        return used

    def shape(self, errors: Errors) -> tuple[Shape, Array]:
        t, z, *_ = self.blend.parts(errors.X)
        used = self._used()
        relative = errors._replace(values=errors.values / self.blend.unit(errors.modes))
        found, optimism = fit_spreads(z, t[1:][used], relative)
        growth = np.zeros(len(used))
        growth[used] = np.where(np.abs(found.growth) > FAINT_GROWTH, found.growth, 0)
        return Shape(self.blend, found._replace(growth=growth)), optimism

    def chance_shape(self) -> Shape | None:
        if self.blend.link != "logit":
            return None
        t, z, *_ = self.blend.parts(self.data.X)
        errors = np.sqrt(z @ self.tuner.standard_errors() ** 2 / z.sum(axis=1))
        return Shape(self.blend, Spreads(errors, errors, np.zeros(len(t) - 1)))
