"""`granular-ref predict`."""

from argparse import Namespace

import numpy as np

from granular_ref.cli import common
from granular_ref.cli.output import to_csv
from granular_ref.cli.progress import say, stage
from granular_ref.cli.scoring import scored

CORNERS = ("lower", "mode", "upper")


def run(arguments: Namespace) -> None:
    model, inputs, rows = common.open_rows(arguments)
    kept = common.kept_columns(arguments, inputs, CORNERS)
    Y = np.full((len(inputs.X), 3), np.nan, order="F")
    with stage("Predicting"):
        Y[inputs.usable] = model._answer(rows)
        text = to_csv([*kept, *CORNERS], [*kept.values(), *Y.T])
    common.deliver(arguments, text)
    if line := scored(model, inputs, Y):
        say(line)
