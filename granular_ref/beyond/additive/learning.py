"""From training rows to printed rules: the whole method, step by step."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from granular_ref._support.arrays import Array
from granular_ref.beyond.additive import widths
from granular_ref.beyond.additive.draft import Draft
from granular_ref.beyond.additive.penalised import fit
from granular_ref.beyond.additive.problem import Problem, Settings, with_codes
from granular_ref.beyond.additive.rounding import rounded_sum
from granular_ref.beyond.additive.scorecard import Sum, values_at
from granular_ref.beyond.additive.simplify import Simplifier
from granular_ref.beyond.additive.smooth import Smooth
from granular_ref.beyond.intervals import crisp
from granular_ref.beyond.limits import target_limits
from granular_ref.beyond.spreads import Errors
from granular_ref.columns import Encoding
from granular_ref.inputs.training import Training


@dataclass(frozen=True, eq=False)
class Fit:
    """The printed rules, and the smooth fit behind them."""

    problem: Problem
    smooth: Smooth
    rules: Sum
    encoding: Encoding  # which now tells the columns that are codes

    @classmethod
    def of(
        cls, sample: Training, whole: Training, encoding: Encoding, settings: Settings
    ) -> Fit:
        """Search the sample, simplify, and round. The base is set on the `whole` data."""
        problem = Problem(sample, encoding, settings)
        smooth = Smooth(problem.best(), encoding)
        posterior = smooth.posterior
        mean_weight = posterior.weights.mean()
        weights = posterior.weights / mean_weight
        target = values_at(smooth.tables, sample.X, encoding).sum(axis=0)
        noise = posterior.noise / mean_weight
        simplifier = Simplifier(target, weights, noise, settings.directions)
        drafts = [
            Draft.of(table, sample.X, encoding, weights) for table in smooth.tables
        ]

        def printed(most: int) -> Sum:
            kept = simplifier.simplified(drafts, most)
            tables = [draft.table().counted(sample.X, encoding) for draft in kept]
            step = np.sqrt(noise / len(weights))
            return rounded_sum(tables, step, posterior.likelihood, whole, encoding)

        rules = printed(settings.max_rules)
        is_full = len(rules.tables) == settings.max_rules > 1
        if is_full and rules.can_pass(target_limits(whole, in_range=True)):
            rules = printed(
                settings.max_rules - 1
            )  # the limits need a rule of their own
        axes = (axis for table in rules.tables for axis in table.axes)
        return cls(problem, smooth, rules, with_codes(encoding, axes))

    @cached_property
    def left_out(self) -> list[int]:
        """The columns with a clear effect that the rules have no room or need for."""
        found, printed = (
            {j for table in tables for j in table.columns}
            for tables in (self.smooth.tables, self.rules.tables)
        )
        return sorted(found - printed - {*self.problem.settings.directions})

    def modes(self, X: Array) -> Array:
        modes = self.rules.modes(X, self.encoding)
        return self.smooth.posterior.likelihood.in_users_units(modes)

    def answers(self, rows: Training) -> Array:
        return crisp(self.modes(rows.X))

    def refitted(self, train: Array, held: Array, afresh: bool) -> Array:
        """Those of a smooth fit on the other rows, moved as printing moves the full one's."""
        posterior = self.smooth.posterior
        likelihood = posterior.likelihood.take(train)
        if afresh:
            other = self.problem.search(likelihood, train).posterior
        else:
            variances = {term.take(train): v for term, v in posterior.variances.items()}
            intercepts = self.problem.intercepts(train)
            other = fit(
                likelihood, variances, intercepts, posterior.eta[train], rounds=1
            )
        X = self.problem.data.X[held]
        change = Smooth(other, self.encoding).eta(X) - self.smooth.eta(X)
        if likelihood.link == "log":
            return crisp(self.modes(X) * np.exp(change))
        return crisp(self.modes(X) + likelihood.unit * change)

    def shape(self, errors: Errors) -> tuple[widths.Shape, Array]:
        relative = self.rules.link == "log" and bool(self.problem.data.y.min() > 0)
        modes = self.modes(errors.X).clip(errors.modes.min(), errors.modes.max())
        return widths.from_errors(errors, modes, relative, self.encoding)

    def chance_shape(self) -> widths.Shape | None:
        if self.rules.link != "logit":
            return None
        X = self.problem.data.X
        posterior = self.smooth.posterior
        printed = values_at(self.rules.tables, X, self.encoding).sum(axis=0)
        moved = printed - self.smooth.eta(X)
        moved -= np.average(moved, weights=posterior.weights)
        variances = (posterior.solution.whitened(posterior.design.T) ** 2).sum(axis=1)
        chances = self.rules.modes(X, self.encoding)
        return widths.of_chances(chances, variances + moved**2, self.encoding)
