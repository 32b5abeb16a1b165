"""All that `fit` has found, for its text, its JSON and its report."""

from dataclasses import dataclass
from typing import Any

from granular_ref.beyond.coverage import CoverageByPart
from granular_ref.beyond.evaluation import MEAN, HeldOut
from granular_ref.models.base import GranularModel
from granular_ref.rules import markup
from granular_ref.rules.numbers import figures
from granular_ref.tables.training import TrainingData


@dataclass(frozen=True, eq=False)
class Findings:
    """A fitted model, and what is known of it and of its data."""

    file: TrainingData
    name: str
    model: GranularModel
    rows_used: int
    coverage: float | None  # that was asked for
    split: str  # what the figures are for
    held: HeldOut
    parts: CoverageByPart
    misses: list[str]  # a sentence, if held-out coverage is short of what was asked
    notes: list[str]  # on the data
    verdicts: list[str]  # on the figures

    def opening(self) -> list[str]:
        """What is predicted from what, and how wide the granules are meant to be."""
        aim = "The intervals are set for the best PI, and not for a stated coverage."
        if self.held.ends is not None:
            aim = f"The target has two values, so the answer is {self.model._answer_name()}."
        elif self.coverage is not None:
            aim = (
                f"The intervals are set to cover {100 * self.coverage:g}% of new rows."
            )
        elif not self.model._takes_tables:
            aim = "This model's intervals have no stated coverage. To set one, use --coverage."
        return [
            f"Predicting {self.file.y.name} from {', '.join(self.file.inputs)}.",
            f"{self.rows_used:,} of {self.file.rows_read:,} rows are used.",
            aim,
        ]

    def comparison(self) -> markup.Table:
        """Each model's held-out figures."""
        if self.held.ends is not None:
            scores = {name: self.held.figures(name) for name in self.held.granules}
            rows = [
                [name, figures(score["log_loss"]), figures(score["brier_score"])]
                for name, score in scores.items()
            ]
            return [["model", "log loss", "Brier score"], *rows]
        rows = []
        for name in self.held.granules:
            score = self.held.figures(name)
            shares = [f"{score['performance_index']:.3f}", f"{score['coverage']:.1%}"]
            rows.append(
                [name, *shares, figures(score["width"]), figures(score["rmse"])]
            )
        return [["model", "PI", "coverage", "width", "RMSE"], *rows]

    def summary(self) -> dict[str, Any]:
        """What `--json` prints."""
        groups = self.file.groups
        return {
            "target": self.file.y.name,
            "model": self.name,
            "rows_read": self.file.rows_read,
            "rows_used": self.rows_used,
            "inputs": self.file.inputs,
            "group": None if groups is None else groups.name,
            "time": self.file.time,
            "unit": self.file.unit,
            "rules": len(self.model.rules_),
            "held_out_by": self.held.method,
            **dict.fromkeys(("performance_index", "coverage", "width", "rmse")),
            **self.held.figures(self.name),
            "baseline": self.held.figures(self.held.baseline),
            "mean": self.held.figures(MEAN),
            "coverage_by_part": [part._asdict() for part in self.parts.parts],
            "split": self.split,
            "notes": [*self.misses, *self.notes, *self.verdicts],
        }
