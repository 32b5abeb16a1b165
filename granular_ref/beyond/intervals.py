"""From a learner and its data to calibrated intervals, for every model of ours.

The learner's errors on held-out rows give the intervals their shape, and then one factor
stretches them all: to a stated coverage, or to the best PI.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol

import numpy as np
from scipy.special import ndtri
from sklearn.utils.parallel import Parallel, delayed

from granular_ref._support.arrays import Array, spread_rows
from granular_ref._support.parameters import check_number
from granular_ref.beyond import conformal
from granular_ref.beyond.blocks import block_labels, effective_size
from granular_ref.beyond.inflation import Inflation
from granular_ref.beyond.limits import sign_limits, target_limits
from granular_ref.beyond.sampling import representative, sound_rows
from granular_ref.beyond.spreads import Errors, best_stretch
from granular_ref.columns import Encoding
from granular_ref.held_out.folds import Fold, folds_among, is_splitter, one_fold
from granular_ref.inputs.training import Training
from granular_ref.rules import attribution

USUAL_LEVEL = 0.9
ENOUGH_ERRORS = 4000  # from independent rows; further folds are then spared
LEAST_ERROR = 1e-9  # of the target's range, so that an exact fit still has a width
#: With fewer independent rows, or fewer for each input, only a fit from nothing forgets one.
MANY_ROWS = 150
ROWS_PER_INPUT = 8


class Shape(Protocol):
    """Spreads whose size is still open."""

    def sides(self, X: Array, answers: Array) -> Array:
        """The left and right spreads, shape (2, n), of rows with these answers."""


class Fit[S: Shape](Protocol):
    """What a learner gives. Its answers are granules, which may have no width."""

    @property
    def encoding(self) -> Encoding:
        """The columns, as it has come to read them."""

    def modes(self, X: Array) -> Array:
        """For rows of inputs."""

    def answers(self, rows: Training) -> Array:
        """For some rows, shape (n, 3)."""

    def refitted(self, train: Array, held: Array, afresh: bool) -> Array:
        """The answers for some of its own rows, from a fit on just the others in `train`.

        Unless `afresh`, that fit may start from this one.
        """

    def shape(self, errors: Errors) -> tuple[S, Array]:
        """Spreads for these errors, and the factor by which each has widened its own."""

    def chance_shape(self) -> S | None:
        """If it answers with chances: spreads of one standard error."""


@dataclass(frozen=True)
class Request:
    """What the user has asked of the intervals."""

    coverage: float | None  # None is the best PI
    cv: Any  # folds, a splitter, or the share of the rows to calibrate on
    seed: int
    max_rows: int | None = None
    n_jobs: int | None = None
    floors: bool = True  # whether a value that several rows sit on may be a limit


@dataclass(frozen=True, eq=False)
class Calibrated[F: Fit]:
    """A fit, and its intervals."""

    fit: F
    shape: Any  # as the fit gave it
    stretch: float
    coverage: float  # as asked, or as the held-out rows have it at the best PI
    limits: Array
    inflation: Inflation
    importances: Array
    targets: Array  # those that it was meant to learn


class _Plan(NamedTuple):
    """Positions among the user's rows."""

    sound: Array  # neither copies nor mistyped
    sample: Array  # of those, to learn from
    held: Array | None  # never learned from, under a split
    mistyped: int


def fit_intervals[F: Fit](
    learn: Callable[[Training, Training], F], data: Training, request: Request
) -> Calibrated[F]:
    """Fit and calibrate. `learn` gets a sample of the sound rows, and then all of those."""
    plan = _plan(data, request)
    sample = data.take(plan.sample)
    sound = data if len(plan.sound) == len(data.y) else data.take(plan.sound)
    fit = learn(sample, sound)
    unknown_errors = attribution.unknown_errors(fit.modes, sample.X, fit.encoding)
    importances = unknown_errors / (unknown_errors.sum() or 1)
    inflation = Inflation.of(unknown_errors, fit.encoding, sample)
    ends = np.array([sound.y.min(), sound.y.max()])

    if shape := fit.chance_shape():
        level = request.coverage or USUAL_LEVEL
        stretch = ndtri((1 + level) / 2)
        wider = inflation.stretched(stretch)
        return Calibrated(fit, shape, stretch, level, ends, wider, importances, sound.y)

    independent = data.is_independent and not is_splitter(request.cv)
    if plan.held is None:
        conformal.rank(len(sample.y), request.coverage or 0)
        parts = folds_among(plan.sample, request.cv, data, request.seed)
        held, answers = _held_out(fit, sample, parts, independent, request.n_jobs)
    else:
        held = data.take(plan.held)
        answers = fit.answers(held)
    limits = sign_limits(np.append(sound.y, held.y))
    if request.floors:
        limits = target_limits(sound, independent and request.coverage is None)
        answers = answers.clip(*limits)

    errors = _errors(held, answers, np.ptp(ends), request.coverage is None)
    shape, optimism = fit.shape(errors)
    sides = shape.sides(held.X, answers)
    typical = np.abs(errors.values).mean() * np.sqrt(np.pi / 2)  # a robust deviation
    inflation = inflation.stretched(sides.mean() / typical)
    sides = inflation.for_unknown(sides, held.unknown)
    scores = _scores(errors.values, sides) * optimism

    if request.coverage is None:
        stretch = best_stretch(scores, answers[:, 1], sides, limits, np.ptp(ends))
        level = float(np.mean(scores <= stretch))
    else:
        level = request.coverage
        missed = scores > np.quantile(scores, level)
        count = effective_size(1.0 * missed, block_labels(held))
        stretch = conformal.threshold(scores, level, count, plan.mistyped)
    if not independent:
        # The held-out rows may be unlike the rest, which need covering too.
        seen = fit.answers(sample).clip(*limits)
        seen_scores = _scores(sample.y - seen[:, 1], shape.sides(sample.X, seen))
        stretch = max(stretch, float(np.quantile(seen_scores, level)))
    wider = inflation.stretched(stretch)
    return Calibrated(fit, shape, stretch, level, limits, wider, importances, sound.y)


def _plan(data: Training, request: Request) -> _Plan:
    if not isinstance(request.cv, float | np.floating):
        sound, mistyped = sound_rows(data)
        X = data.X if len(sound) == len(data.y) else data.X[sound]
        chosen = representative(X, data.y[sound], request.max_rows, request.seed)
        return _Plan(sound, sound[chosen], None, mistyped)
    check_number("cv, as a fraction,", request.cv, 0, 1, ends="()")
    train, held = one_fold(float(request.cv), data, request.seed)
    conformal.rank(len(held), request.coverage or 0)
    if not len(train) or np.ptp(data.y[train]) == 0:
        raise ValueError(f"cv={request.cv} leaves no varying target to train on.")
    sound = train[sound_rows(data.take(train))[0]]
    return _Plan(sound, sound, held, 0)


def _held_out(
    fit: Fit, data: Training, parts: list[Fold], independent: bool, n_jobs: int | None
) -> tuple[Training, Array]:
    """The held-out rows, and their answers from fits that have not seen them."""
    if independent:
        counts = np.cumsum([len(held) for _, held in parts])
        parts = parts[: counts.searchsorted(ENOUGH_ERRORS) + 1]
    units = len(data.y if data.groups is None else np.unique(data.groups))
    afresh = units < MANY_ROWS or len(data.y) < ROWS_PER_INPUT * len(data.inputs)

    def answers(train: Array, held: Array) -> Array:
        if np.ptp(data.y[train]) == 0:  # these rows teach only one value
            return np.full((len(held), 3), data.y[train[0]])
        if afresh and not independent:  # few groups, so more of their rows tell little
            train = train[spread_rows(len(train), ENOUGH_ERRORS)]
        return fit.refitted(train, held, afresh)

    found = Parallel(n_jobs)(delayed(answers)(*part) for part in parts)
    return data.take(np.concatenate([held for _, held in parts])), np.vstack(found)


def _errors(held: Training, answers: Array, span: float, for_pi: bool) -> Errors:
    values = held.y - answers[:, 1]
    values = np.copysign(np.abs(values).clip(LEAST_ERROR * span), values)
    count = effective_size(np.sqrt(np.abs(values) / span), block_labels(held))
    return Errors(held.X, answers[:, 1], values, count / len(values), for_pi)


def _scores(errors: Array, sides: Array) -> Array:
    """Each error, in spreads on its own side."""
    return np.abs(errors) / np.where(errors < 0, *sides)


def crisp(modes: Array) -> Array:
    """Modes as granules of no width."""
    return np.repeat(modes[:, None], 3, axis=1)
