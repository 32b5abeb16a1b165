"""(R4) to (R7): tune one mixture, weigh its evidence, and find its leave-one-out errors."""

from copy import copy
from dataclasses import replace

import numpy as np
from scipy.linalg import lapack

from granular_ref._support.arrays import Array
from granular_ref.beyond.blocks import Blocks, whiten
from granular_ref.beyond.refined.mixture import Mixture, State
from granular_ref.beyond.refined.penalties import Penalties
from granular_ref.beyond.refined.target import Target

TAILS = 16.0  # the degrees of freedom of the errors' Student t
#: λ of (R4), which keeps each rule near the answer where it fires.
DISAGREEMENT_PENALTY = 0.015
FIRST_VARIANCE = 0.2
LEAST_VARIANCE = 1e-6
#: The curvature only steers, so a third of the rows will do, within these bounds.
CURVATURE_ROWS = (1500, 4000)
JITTERS = np.geomspace(1e-6, 0.1, 6)  # for what single precision may have lost
#: Damping: at the start, its factors after a good and a bad step, and the tries per step.
DAMPING, EASING, BRAKING, TRIES = 1.0, 1 / 3, 5.0, 6
#: Tuning stops once so many steps have lowered the error by less than this share.
WINDOW, STALLED = 4, 0.005
#: No row, and no set of parameters, is credited with more of the fit than this.
MOST_LEVERAGE = 0.9


class Tuner:
    """Damped Gauss-Newton steps on (R4), for a standardised target and shuffled rows."""

    def __init__(
        self,
        mixture: Mixture,
        target: Target,
        gates: Array,
        smaller: Tuner | None = None,
        blocks: Blocks | None = None,
    ) -> None:
        self.mixture = mixture
        self.target = target
        self.blocks: Blocks | None = smaller.blocks if smaller else blocks
        self.anchor = np.append(np.zeros(len(mixture.inputs) + gates.size), gates)
        inherited = smaller.penalties if smaller else None
        self.penalties: Penalties = Penalties.first(mixture, inherited)
        self.variance: float = (
            smaller.variance if smaller else target.known_variance or FIRST_VARIANCE
        )
        self.robust: Array = smaller.robust if smaller else np.ones(len(target.first))
        self._aim_at(smaller.state.mode if smaller else target.first)
        self.optimism = 1.0  # the new errors' variance over the residuals'
        self.start = self.anchor.copy()
        if smaller:
            shared = smaller.mixture.split(smaller.theta)[0]
            self.start[: len(shared)] = shared
        self._restart(self.start)

    @property
    def weights(self) -> Array:
        """Each row's in least squares: by the likelihood, and less if it is an outlier."""
        return self.precision * self.robust

    def _aim_at(self, modes: Array) -> None:
        """Put least squares in the likelihood's place, near these modes."""
        self.y, self.precision = self.target.working(modes)

    def _restart(self, theta: Array) -> None:
        self.damping = DAMPING if self.mixture.R > 1 else 0.0
        self._move(theta, self.mixture.state(theta))

    def _move(self, theta: Array, state: State) -> None:
        self.theta = theta
        self.state = state
        self.residuals = whiten(self.blocks, self.y - state.mode)

    def run(self, steps: int, adapt: bool = True) -> Tuner:
        """Take up to `steps`; with `adapt`, renew the penalties and the noise after each."""
        n = len(self.y)
        size = min(n, int(np.clip(n // 3, *CURVATURE_ROWS)))
        errors: list[float] = []
        for step in range(steps):
            first = step * size % (n - size + 1)
            factor = self._step(
                self._curvature(self.weights, slice(first, first + size))
            )
            if self.target.likelihood.link != "identity":
                self._aim_at(self.state.mode)
                self._move(self.theta, self.state)
            if adapt:
                self._adapt(factor)
            if (adapt or step > WINDOW) and not self.target.known_variance:
                self.robust = (TAILS + 1) / (TAILS + self._surprise())
            errors.append((np.abs(self.residuals) * self.precision).mean())
            if (
                len(errors) >= 2 * WINDOW
                and errors[-1] > (1 - STALLED) * errors[-1 - WINDOW]
            ):
                break
        return self

    def cost(self, theta: Array, state: State) -> float:
        """Twice (R4), with the Student t replaced by its weighted squares at the last step."""
        errors = whiten(self.blocks, self.y - state.mode)
        misfit = (
            self.weights @ errors**2 + DISAGREEMENT_PENALTY * state.disagreement.sum()
        )
        return misfit / self.variance + self.penalties.each @ (theta - self.anchor) ** 2

    def _surprise(self) -> Array:
        return self.precision * self.residuals**2 * (self.optimism / self.variance)

    def _jacobian(self, weights: Array, rows: slice = slice(None)) -> Array:
        scale = np.sqrt(weights / self.variance)
        if self.blocks is None:
            return self.mixture.jacobian(self.state, scale, rows)
        J = self.mixture.jacobian(self.state, np.ones(len(scale)), rows)
        return self.blocks.whiten(J, rows) * scale[rows].astype(J.dtype)

    def _curvature(self, weights: Array, rows: slice = slice(None)) -> Array:
        """That of the misfit over all the rows, as judged by some of them."""
        times = len(self.y) / len(self.y[rows])
        J = self._jacobian(weights * times, rows)
        H = (J @ J.T).astype(float)
        self.mixture.add_disagreement(
            H, self.state, DISAGREEMENT_PENALTY * times / self.variance, rows
        )
        if times > 1:  # these rows may hold none of a rare category
            inputs = self.mixture.inputs
            whole = np.einsum("jn,jn,n->j", inputs, inputs, weights) / self.variance
            seen = np.einsum("jn,jn->j", inputs[:, rows], inputs[:, rows])
            missed = np.flatnonzero(2 * times * seen < whole * self.variance)
            H[missed, missed] += whole[missed]
        return H

    def _factor(self, curvature: Array, damping: float = 0.0) -> Array:
        """The Cholesky factor of the curvature, the penalties and the damping."""
        for jitter in JITTERS:
            H = curvature.copy()
            diagonal = H.ravel()[:: len(H) + 1]
            diagonal += jitter * diagonal + self.penalties.each + damping
            factor, failed = lapack.dpotrf(H.T, lower=True, overwrite_a=True)
            if not failed:
                return factor
        raise FloatingPointError("The refined model's curvature is not positive.")

    def _step(self, curvature: Array) -> Array:
        """Move to a lower cost, damping harder until one is found. Returns the factor."""
        force = whiten(self.blocks, self.weights * self.residuals) / self.variance
        downhill = self.mixture.pull(
            self.state, force, DISAGREEMENT_PENALTY / self.variance
        )
        downhill -= self.penalties.each * (self.theta - self.anchor)
        before = self.cost(self.theta, self.state)
        for _ in range(TRIES):
            factor = self._factor(curvature, self.damping)
            theta = self.theta + lapack.dpotrs(factor, downhill, lower=True)[0]
            state = self.mixture.state(theta)
            if self.cost(theta, state) < before:
                self._move(theta, state)
                self.damping *= EASING
                break
            self.damping = BRAKING * max(self.damping, DAMPING / BRAKING**2)
        return factor

    def _adapt(self, factor: Array) -> None:
        inverse = _inverse(factor)
        uncertainty = np.einsum("ij,ij->j", inverse, inverse)
        determined = (1 - self.penalties.each * uncertainty).clip(0, 1)
        self.penalties = self.penalties.updated(self.theta - self.anchor, determined)
        n = len(self.y)
        self.optimism = 1 / (1 - min(determined.sum() / n, MOST_LEVERAGE))
        error = self.weights @ self.residuals**2 / n
        self.variance = self.target.known_variance or max(
            error * self.optimism, LEAST_VARIANCE
        )

    def keeping(self, rules: Array) -> Tuner:
        """The same fit with only these rules."""
        other = copy(self)
        other.mixture = replace(self.mixture, R=len(rules))
        shared, *per_rule = self.mixture.split(np.arange(len(self.theta)))
        kept = np.concatenate([shared, *(part[rules] for part in per_rule)], axis=None)
        other.penalties = replace(self.penalties, groups=self.penalties.groups[kept])
        other.anchor = self.anchor[kept]
        other.start = self.start[kept]
        other._restart(self.theta[kept])
        return other

    def evidence(self) -> float:
        """(R6): the log probability of the targets, with θ integrated out."""
        penalty = self.penalties.each
        surprise = self.precision * self.residuals**2 / self.variance
        misfit = (TAILS + 1) * np.log1p(surprise / TAILS) + np.log(
            self.variance / self.precision
        )
        misfit = self.target.misfit(self.state.mode, misfit)
        factor = self._factor(self._curvature(self.weights))
        volume = 2 * np.log(factor.diagonal()) - np.log(penalty)
        pull = penalty @ (self.theta - self.anchor) ** 2
        return -(misfit.sum() + pull + volume.sum()) / 2

    def left_out_errors(self) -> Array:
        """(R7): each row's error had it been left out, by one Newton step."""
        surprise = self._surprise()
        bend = ((TAILS - surprise) / (TAILS + surprise)).clip(1 - MOST_LEVERAGE)
        factor = self._factor(self._curvature(self.weights * bend))
        whitened = _inverse(factor) @ self._jacobian(self.weights * bend)
        leverage = np.einsum("ij,ij->j", whitened, whitened)
        share = (leverage / (leverage + (1 - leverage).clip(0) * bend)).clip(
            0, MOST_LEVERAGE
        )
        return self.residuals / (1 - share)

    def standard_errors(self) -> Array:
        """Of the mode at each row."""
        factor = self._factor(self._curvature(self.weights))
        whitened = _inverse(factor) @ self.mixture.jacobian(
            self.state, np.ones(len(self.y))
        )
        return np.linalg.norm(whitened, axis=0).astype(float)

    def retuned(self, kept: Array, held: Array, steps: int) -> Array:
        """The modes of the held rows, under a new tuning on the kept ones at these penalties.

        It starts two thirds of the way back from θ: far enough to forget the held rows,
        and near enough to settle in a few steps.
        """
        other = copy(self)
        other.mixture = self.mixture.rows(kept)
        other.target = self.target.take(kept)
        other.blocks = self.blocks and self.blocks.take(kept)
        other.robust = self.robust[kept]
        other._aim_at(self.state.mode[kept])
        other._restart((2 * self.start + self.theta) / 3)
        theta = other.run(steps, adapt=False).theta
        return self.mixture.rows(held).state(theta).mode


def _inverse(factor: Array) -> Array:
    return lapack.strtri(factor.astype(np.float32), lower=True, overwrite_c=True)[0]
