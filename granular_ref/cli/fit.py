"""`granular-ref fit`."""

import json
from argparse import Namespace
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.base import clone

from granular_ref import storage
from granular_ref._support.files import write_atomically
from granular_ref.beyond import evaluation
from granular_ref.beyond.blocks import block_labels, effective_size
from granular_ref.beyond.coverage import CoverageByPart, coverage_by_part
from granular_ref.beyond.likelihood import has_two_values
from granular_ref.beyond.outliers import mistyped
from granular_ref.cli import common, models, remarks, report
from granular_ref.cli.findings import Findings
from granular_ref.cli.progress import counted, stage
from granular_ref.columns.timing import strays
from granular_ref.inputs.intake import training_rows
from granular_ref.rules import markup
from granular_ref.tables.training import TrainingData, read_training

STRONGEST = 3  # inputs, by which coverage is checked


def run(arguments: Namespace) -> None:
    common.check_outputs([arguments.save, arguments.report], [arguments.data])
    templates = models.rivals(arguments)
    file = read(arguments)
    if known := models.directions(arguments, file.inputs):
        templates["additive"].set_params(monotonic_cst=known)
    if file.y.dtype != float and arguments.model not in models.INTERVAL_MODELS:
        raise ValueError(
            f"The target {file.y.name!r} holds two words, and only the additive and refined "
            "models give chances."
        )
    found = study(file, templates, models.coverage(arguments), arguments.seed)
    if arguments.report:
        title = f"{found.file.y.name} in {Path(arguments.data).name}"
        with stage("Drawing the report"):
            write_atomically(arguments.report, report.page(title, found))
    if arguments.save:
        storage.save(found.model, arguments.save)
    print(json.dumps(found.summary(), indent=2) if arguments.json else as_text(found))


def read(arguments: Namespace) -> TrainingData:
    """The file, under what the options say of its columns."""
    data, bundled_target = common.source(arguments.data)
    with stage(f"Reading {arguments.data}"):
        return read_training(
            data,
            arguments.target or bundled_target,
            common.options(arguments),
            arguments.drop,
            arguments.use,
            arguments.categorical,
            arguments.group,
            arguments.time,
        )


def study(
    file: TrainingData, templates: dict[str, Any], coverage: float | None, seed: int
) -> Findings:
    """Fit the first model on all the rows, and measure every one on held-out rows."""
    name, template = next(iter(templates.items()))
    with stage("Checking the rows"):
        data = training_rows(
            clone(template), file.X, file.y, file.groups, takes_tables=True
        )
        trusted = np.ones(len(data.y), bool)
        trusted[mistyped(data.X, data.y)] = False
        typos = remarks.mistyped(file, trusted)
        if data.times is not None:
            typos += remarks.stray_times(file, stray := strays(data.times))
            trusted &= ~stray
        leaks = remarks.leakage_notes(data.take(np.flatnonzero(trusted)))
        split = remarks.split(file, data)
    # Our own models see through a mistyped target, and the papers' must be spared it.
    used = np.arange(len(data.y)) if template._takes_tables else np.flatnonzero(trusted)
    X = file.X.iloc[used]
    groups = None if data.groups is None else data.groups[used]
    with stage(f"Fitting the {name} model"):
        model = evaluation.fit_encoded(template, X, file.y.iloc[used], groups)
    chances = getattr(model, "_gives_chances", False)
    if (
        has_two_values(data.y) and not chances
    ):  # its rivals' intervals would be for chances
        templates = {name: template}
    progress = partial(counted, title="Held-out figures")
    held = evaluation.held_out(
        templates, X, data.take(used), trusted[used], coverage, seed, chances, progress
    )
    held = replace(held, rows=used[held.rows])
    notes = [
        *file.notes,
        *typos,
        *([] if chances else remarks.far_misses(file, held, name)),
        *leaks,
    ]
    verdicts = remarks.verdict(held, name)
    parts = CoverageByPart(())
    misses = []
    if not chances:
        Y = held.granules[name]
        parts = coverage_by_part(
            held.y, Y, file.X.iloc[held.rows], _strongest(model, file)
        )
        covered = 1.0 * ((Y.lower <= held.y) & (held.y <= Y.upper))
        count = effective_size(covered, block_labels(data.take(held.rows)))
        misses = remarks.missed_level(covered, coverage)
        verdicts += remarks.uneven(parts, covered.mean(), count / len(covered))
    return Findings(
        file,
        name,
        model,
        len(used),
        coverage,
        split,
        held,
        parts,
        misses,
        notes,
        verdicts,
    )


def _strongest(model: Any, file: TrainingData) -> list[str]:
    """The inputs that matter most, where the model tells."""
    shares = getattr(model, "feature_importances_", np.zeros(0))
    ranked = sorted(zip(-shares, file.inputs))
    return [name for share, name in ranked[:STRONGEST] if share]


def as_text(found: Findings) -> str:
    """How the file was read, the figures, and the rules."""
    lines = map(
        markup.one_line, [*found.misses, *found.opening(), found.split, *found.notes]
    )
    figures = [
        f"On unseen rows, by {found.held.method}:",
        markup.text_table(found.comparison()),
        *map(markup.one_line, found.verdicts),
    ]
    rules = [
        f"The {found.name} model, fitted on all {found.rows_used:,} rows:",
        str(found.model.rules_),
    ]
    return "\n\n".join(map("\n".join, (lines, figures, rules)))
