"""Version 3 of the model file: every key, and the attribute that it stands for.

This is the one place that joins the two. The keys never change; an attribute or a class
may be renamed freely, here and where it is defined.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from granular_ref._support.scaling import Scaling
from granular_ref.beyond.additive import scorecard
from granular_ref.beyond.additive.axis import Axis
from granular_ref.beyond.additive.estimator import AdditiveGranularRegressor
from granular_ref.beyond.calibrated import CalibratedGranularRegressor
from granular_ref.beyond.inflation import Inflation
from granular_ref.beyond.likelihood import LINKS
from granular_ref.beyond.refined.curves import Curve
from granular_ref.beyond.refined.estimator import RefinedGranularRegressor
from granular_ref.beyond.refined.inputs import Warp
from granular_ref.beyond.refined.local_rules import LocalRules
from granular_ref.beyond.refined.summaries import Summary
from granular_ref.beyond.spreads import Spreads
from granular_ref.clustering.estimators import ContextFCM, ContextGK
from granular_ref.clustering.prototypes import Prototypes
from granular_ref.columns import Column, Encoding
from granular_ref.columns.calendar import PARTS
from granular_ref.columns.column import KINDS as COLUMN_KINDS
from granular_ref.columns.dates import Style
from granular_ref.models.aggregated import AggregatedGranularRegressor
from granular_ref.models.base import GranularModel
from granular_ref.models.granular import GranularRegressor
from granular_ref.models.optimized import OptimizedGranularRegressor
from granular_ref.models.rule_base import RuleBase
from granular_ref.models.tree import Node, TreeGranularRegressor
from granular_ref.rules.support import Support
from granular_ref.storage import consistency
from granular_ref.storage.forms import (
    Bulk,
    Converted,
    Field,
    Flags,
    Integers,
    Limits,
    ListOf,
    Maybe,
    Named,
    Numbers,
    Sizes,
    Text,
    Unbounded,
    read_fields,
    require,
    write_fields,
)
from granular_ref.storage.parameters import Parameters
from granular_ref.submodels import LinearRegressor, MLPRegressor, RBFRegressor

#: What a model's "kind" may be.
KINDS: dict[str, type] = {
    "granular": GranularRegressor,
    "tree": TreeGranularRegressor,
    "aggregated": AggregatedGranularRegressor,
    "optimized": OptimizedGranularRegressor,
    "additive": AdditiveGranularRegressor,
    "refined": RefinedGranularRegressor,
    "calibrated": CalibratedGranularRegressor,
    "linear": LinearRegressor,
    "mlp": MLPRegressor,
    "rbf": RBFRegressor,
    "cfcm": ContextFCM,
    "cgk": ContextGK,
}
OWN_SIZES = ("k", "q", "s", "w")  # the lengths that hold within one object only
PARAMETERS = Parameters(KINDS)


@dataclass(frozen=True)
class Record:
    """An object with the keys that `RECORDS` lists for its class."""

    kind: type
    columns: int | None = None  # what d stands for inside it, if not the model's d

    @property
    def words(self) -> str:
        return RECORD_NAMES[self.kind]

    def write(self, value: Any, where: str) -> Any:
        if getattr(value, "custom_distances", ()):
            raise ValueError(
                f"Cannot save {where}: its rules fire by the distances of your own "
                "clusterer, and a model file holds no code. Pickle it instead."
            )
        return write_fields(value, RECORDS[self.kind], where)

    def read(self, written: Any, sizes: Sizes, where: str) -> Any:
        shared = {symbol: sizes[symbol] for symbol in sizes if symbol not in OWN_SIZES}
        shared |= {"d": self.columns} if self.columns else {}
        value = self.kind(**read_fields(written, RECORDS[self.kind], shared, where))
        sizes |= {k: v for k, v in shared.items() if k not in {*OWN_SIZES, "d"}}
        _check(value, where)
        return value


@dataclass(frozen=True)
class Model:
    """A fitted estimator: its kind, its parameters, and the keys that `ESTIMATORS` lists."""

    base: type = object
    words = "model"

    def write(self, value: Any, where: str) -> Any:
        if type(value) not in ESTIMATORS:
            raise ValueError(
                f"Cannot save {where}: it is a {type(value).__name__}, and a model file "
                "holds only granular_ref's own classes. Pickle it instead."
            )
        named = {"inputs_named": hasattr(value, "feature_names_in_")}
        fields = write_fields(value, ESTIMATORS[type(value)], where)
        return PARAMETERS.write(value) | named | fields

    def read(self, written: Any, sizes: Sizes, where: str) -> Any:
        model = PARAMETERS.read(written, where)
        fits = type(model) in ESTIMATORS and isinstance(model, self.base)
        require(fits, where, "is of a kind that cannot stand there")
        vars(model).update(read_fields(written, ESTIMATORS[type(model)], {}, where))
        encoding = getattr(model, "encoding_", None)
        columns = encoding.features if encoding else model.input_names_
        model.n_features_in_ = len(columns)
        if Flags().read(written.get("inputs_named"), {}, f"{where}.inputs_named"):
            model.feature_names_in_ = np.array(columns, dtype=object)
        if isinstance(model, GranularModel):
            consistency.regressor(model, where)
        _check(model, where)
        return model


def _check(value: Any, where: str) -> None:
    if check := CHECKS.get(type(value)):
        check(value, where)


#: What the docs call each object.
RECORD_NAMES: dict[type, str] = {
    Scaling: "scaling",
    Prototypes: "clusters",
    RuleBase: "rules",
    Node: "node",
    Warp: "warp",
    Spreads: "spreads",
    LocalRules: "local rules",
    Curve: "shared curve",
    Summary: "rule summary",
    Encoding: "encoding",
    Column: "column",
    Style: "date style",
    Support: "support",
    Inflation: "inflation",
    scorecard.Scorecard: "scorecard",
    scorecard.Table: "table",
    Axis: "axis",
    scorecard.Widths: "widths",
}
SCALING = Record(Scaling)
CLUSTERS = Record(Prototypes)
PART = Model(GranularModel)
TABLE = Record(scorecard.Table)
LINK = Field("link", Text(*LINKS), "The scale on which the rules add up")
ANY_NUMBERS = Converted(ListOf(Numbers()), list, np.array)
POSITION = Integers(least=1, first=1)

#: The keys of each object inside a model.
RECORDS: dict[type, dict[str, Field]] = {
    Scaling: {
        "offset": Field("offset", Numbers("d"), "x is scaled to (x − offset) · factor"),
        "factor": Field("factor", Numbers("d", least=0), "0 for a constant column"),
    },
    Prototypes: {
        "centres": Field("centres", Numbers("R", "d"), "v, in scaled units"),
        "norm_roots": Field(
            "roots",
            Maybe(Numbers("R", "d", "d")),
            "Lower triangles L, with A = LᵀL in cgk (2); null for round clusters",
        ),
    },
    RuleBase: {
        "scaling": Field("scaling", SCALING, "Of the inputs"),
        "contexts": Field("contexts", Numbers("P", 3), "Lower foot, peak, upper foot"),
        "clusters": Field("prototypes", CLUSTERS, "One for each rule"),
        "context_of_rule": Field(
            "owners", Integers("R", least=1, first=1), "A row of `contexts`, from 1"
        ),
        "fuzzifier": Field("fuzzifier", Numbers(), "m"),
        "firing": Field(
            "firing", Text("learned", "euclidean"), "Whether firing uses `norm_roots`"
        ),
        "bias": Field("bias", Numbers(), "Added to all three corners"),
    },
    Node: {
        "name": Field("name", Text(), "As in the rules"),
        "sources": Field(
            "sources",
            Converted(Integers("s", least=1, first=1), list, np.ndarray.tolist),
            "1 to d are the inputs, and d + i is the mode of node i",
        ),
        "inputs": Field("inputs", ListOf(Text(), "s"), "The names of those"),
        "model": Field("model", PART, "The node's model"),
    },
    Warp: {
        "limits": Field("limits", Numbers(2, "d"), "Each input is held between these"),
        "logged": Field("logged", Flags("d"), "Whether x becomes log(x + shift)"),
        "shift": Field("shift", Numbers("d"), "See `logged`"),
        "scaling": Field("scaling", SCALING, "Applied last, and gives t"),
    },
    Spreads: {
        "left": Field("left", Numbers("R", least=0), "l in (R3)"),
        "right": Field("right", Numbers("R", least=0), "u in (R3)"),
        "growth": Field("growth", Numbers("d"), "γ in (R3)"),
    },
    LocalRules: {
        "warp": Field("warp", Record(Warp), "(R1)"),
        "gates": Field("gates", Numbers("R", "d+1"), "b and then g, in (R2)"),
        "trends": Field(
            "trends", Numbers("R", "d+1"), "Each f: its level, then slopes"
        ),
        "spreads": Field("spreads", Record(Spreads), "In the target's units"),
        "curves": Field("curves", ListOf(Record(Curve)), "Added to every f"),
        "link": LINK,
        "shift": Field(
            "shift", Numbers(least=0), "Under `log`, each f predicts log(y + this)"
        ),
        "limits": Field("limits", Limits(), "Every corner is held between these"),
        "centres": Field("centres", Numbers("R", "d"), "v in (R2)"),
        "sharpness": Field("sharpness", Numbers("d", least=0), "1 / τ in (R2)"),
    },
    Curve: {
        "input": Field("input", POSITION, "Which one it runs along"),
        "knots": Field("knots", Numbers("q"), "Values of t, in order"),
        "values": Field("values", Numbers("q"), "Joined by straight lines"),
    },
    Summary: {
        "granule": Field(
            "granule", Numbers(3), "The typical answer for the rule's rows"
        ),
        "conditions": Field("conditions", ListOf(Text()), "As printed"),
        "trends": Field("trends", ListOf(Text()), "As printed"),
    },
    Encoding: {
        "columns": Field(
            "columns", ListOf(Record(Column), "c"), "The user's, then the calendar's"
        ),
        "time": Field("clock", Maybe(Text()), "The column that is the time"),
        "missing": Field("missing", ListOf(Text()), "Further marks for a gap"),
        "from_file": Field("from_file", Flags(), "Whether other columns may stand by"),
        "unit": Field("unit", Maybe(Text()), "In a panel, the column of the units"),
        "index": Field(
            "index", Maybe(Text()), "The column that was a DataFrame's index"
        ),
    },
    Column: {
        "name": Field("name", Text(), "As in the user's table"),
        "kind": Field(
            "kind",
            Text(*COLUMN_KINDS),
            "A date is in days since 1970, a time in hours, a season a day of a leap year",
        ),
        "levels": Field(
            "levels", ListOf(Text()), "Each has a 0/1 input; of two, only the second"
        ),
        "usual": Field(
            "usual",
            Numbers("k"),
            "Its inputs for an unknown value. A number's second input is 1 at a gap",
        ),
        "dates": Field("style", Record(Style), "How its dates are written"),
        "part": Field(
            "part", Maybe(Text(*PARTS)), "If it is made from the time, which part"
        ),
        "codes": Field(
            "codes", ANY_NUMBERS, "The numbers seen, if they are read as codes"
        ),
    },
    Style: {
        "day_first": Field("day_first", Maybe(Flags()), "The order of day and month"),
        "first_year": Field(
            "first_year",
            Maybe(Integers()),
            "Of the hundred that two digits may stand for",
        ),
        "local": Field(
            "local", Flags(), "Whether a time zone is ignored, or taken to UTC"
        ),
    },
    Support: {
        "rows": Field("rows", Integers("k", least=0), "The training rows of each rule"),
        "covered": Field(
            "covered", Integers("k", least=0), "How many of those were covered"
        ),
    },
    Inflation: {
        "unknown_spreads": Field(
            "unknown_spreads",
            Numbers("c", least=0),
            "The spread that an unknown value brings",
        ),
        "period": Field(
            "period", Maybe(Numbers(2)), "The first and last times of training"
        ),
        "horizon": Field(
            "horizon",
            Numbers(least=1e-9),
            "So many periods ahead, the variance has doubled",
        ),
    },
    scorecard.Scorecard: {
        "link": LINK,
        "base": Field("base", Numbers(), "b in (A2); under `log`, its exponential"),
        "tables": Field("tables", ListOf(TABLE), "The rules"),
        "widths": Field("widths", Record(scorecard.Widths), "The interval"),
        "limits": Field("limits", Limits(), "Every corner is held between these"),
        "left_out": Field(
            "left_out", ListOf(POSITION), "The columns with a clear effect but no rule"
        ),
    },
    scorecard.Table: {
        "axes": Field("axes", ListOf(Record(Axis)), "One for a curve, or two"),
        "values": Field(
            "values",
            Numbers("q", "w"),
            "A row for each cell of the first axis, and a column for each of the second",
        ),
        "errors": Field("errors", Maybe(Numbers("q", "w", least=0)), "Standard errors"),
        "rows": Field(
            "rows", Maybe(Numbers("q", "w", least=0)), "The rows in each cell"
        ),
    },
    Axis: {
        "column": Field("column", POSITION, "Among the encoding's"),
        "points": Field(
            "points",
            ANY_NUMBERS,
            "Each has a cell, and a gap the last. A category has one for each level instead",
        ),
        "shares": Field(
            "shares", ANY_NUMBERS, "If the points are codes, their shares of the rows"
        ),
    },
    scorecard.Widths: {
        "modes": Field("modes", Numbers("w"), "At which the spreads are given"),
        "below": Field("below", Numbers("w", least=0), "In log-odds, under `logit`"),
        "above": Field("above", Numbers("w", least=0), "Likewise"),
        "relative": Field("relative", Flags(), "Whether those are shares of the mode"),
        "factors": Field("factors", ListOf(TABLE), "The logarithms of factors on both"),
    },
}

INPUTS = {"inputs": Field("input_names_", ListOf(Text(), "d"), "The inputs' names")}
REGRESSOR = {
    "input_range": Field(
        "input_range_", Numbers(2, "d"), "Training minima, then maxima"
    ),
    "target": Field("target_name_", Text(), "The target's name"),
    "target_range": Field("target_range_", Numbers(2), "Its minimum and maximum"),
    "input_means": Field(
        "input_means_", Maybe(Numbers("d")), "Where `explain` starts from"
    ),
    "encoding": Field(
        "encoding_", Maybe(Record(Encoding)), "From the user's c columns to the inputs"
    ),
}
_INTERVALS = {
    "label_cuts": Field(
        "label_cuts_", Maybe(Numbers(4)), "Where the target's label changes"
    ),
    "inflation": Field(
        "inflation_", Maybe(Record(Inflation)), "For unknown values and later times"
    ),
    "coverage": Field(
        "coverage_", Maybe(Numbers(least=0)), "What the intervals are set to"
    ),
    "outcomes": Field(
        "outcomes_",
        Maybe(ListOf(Text())),
        "The words for 0 and 1, if the target was text",
    ),
    "importances": Field(
        "importances_", Maybe(Numbers("c", least=0)), "Of the columns"
    ),
}
_SUPPORT = {
    "support": Field("support_", Maybe(Record(Support)), "See `rules_.summary()`")
}
_STEPS = {"iterations": Field("n_iter_", Integers(least=0), "The updates made")}
_SUBMODEL = INPUTS | {
    "scaling": Field("scaling_", SCALING, "Of the inputs"),
    "target_scaling": Field(
        "target_scaling_", Record(Scaling, 1), "Of the target, with d = 1"
    ),
}
_CLUSTERER = INPUTS | {
    "scaling": Field("scaling_", SCALING, "Of the inputs"),
    "clusters": Field("prototypes_", CLUSTERS, "R is the papers' c here"),
    "fuzzifier": Field("fuzzifier_", Numbers(least=1), "m"),
    "memberships": Field("memberships_", Bulk("n", "R", least=0), "U"),
    "objective": Field("objective_", Unbounded(), "J"),
    **_STEPS,
}

#: The keys of each kind of model, after "kind", "parameters" and "inputs_named".
ESTIMATORS: dict[type, dict[str, Field]] = {
    GranularRegressor: {
        **INPUTS,
        **REGRESSOR,
        "rules": Field("rule_base_", Record(RuleBase), "All that it learned"),
        **_SUPPORT,
        **_STEPS,
    },
    TreeGranularRegressor: {
        **INPUTS,
        **REGRESSOR,
        "nodes": Field("nodes_", ListOf(Record(Node)), "The last one answers"),
        "correlations": Field("correlations_", Numbers("d"), "With the target"),
    },
    AggregatedGranularRegressor: {
        **INPUTS,
        **REGRESSOR,
        "submodels": Field("submodels_", Named("model", Model()), "In order"),
        "upper_model": Field("estimator_", PART, "Its inputs are their predictions"),
    },
    OptimizedGranularRegressor: {
        **INPUTS,
        **REGRESSOR,
        "model": Field("estimator_", PART, "With its feet moved"),
        "initial_contexts": Field("initial_contexts_", Numbers("P", 3), "Before that"),
        "history": Field(
            "history_",
            Converted(
                ListOf(Numbers(2)),
                lambda history: history.clip(np.finfo(float).min),
                lambda rows: np.reshape(rows, (-1, 2)),
            ),
            "The best and the mean fitness of each generation",
        ),
    },
    AdditiveGranularRegressor: {
        **INPUTS,
        **REGRESSOR,
        **_INTERVALS,
        "rules": Field(
            "scorecard_", Record(scorecard.Scorecard), "The printed numbers"
        ),
        **_SUPPORT,
    },
    RefinedGranularRegressor: {
        **INPUTS,
        **REGRESSOR,
        **_INTERVALS,
        "rules": Field("local_rules_", Record(LocalRules), "All that it learned"),
        "summaries": Field(
            "summaries_", Maybe(ListOf(Record(Summary), "R")), "What is printed of them"
        ),
        **_SUPPORT,
    },
    CalibratedGranularRegressor: {
        **INPUTS,
        **REGRESSOR,
        **_INTERVALS,
        "model": Field("estimator_", PART, "Before calibration"),
        "limits": Field("limits_", Limits(), "Every corner is held between these"),
        "floor": Field("floor_", Numbers(least=0), "Added to each spread"),
        "stretch": Field("stretch_", Numbers(least=0), "Then multiplies it"),
    },
    LinearRegressor: {
        **_SUBMODEL,
        "beta": Field("beta_", Numbers("d"), "β of cgk (14), in scaled units"),
    },
    MLPRegressor: {
        **_SUBMODEL,
        "layers": Field(
            "layers_",
            ListOf(Numbers("a", "b")),
            "Weights, with the biases as the last row. All but the last end in tanh",
        ),
        **_STEPS,
    },
    RBFRegressor: {
        **_SUBMODEL,
        "centres": Field("centres_", Numbers("R", "d"), "c, in scaled units"),
        "width": Field(
            "width_", Numbers(least=0), "A unit gives exp(−‖x − c‖² / width²)"
        ),
        "weights": Field(
            "weights_", Numbers("R+1"), "One for each unit, then the bias"
        ),
    },
    ContextFCM: _CLUSTERER,
    ContextGK: _CLUSTERER,
}

CHECKS: dict[type, Callable[[Any, str], None]] = {
    RuleBase: consistency.rule_base,
    TreeGranularRegressor: consistency.tree,
    AggregatedGranularRegressor: consistency.aggregated,
    OptimizedGranularRegressor: consistency.optimized,
    CalibratedGranularRegressor: consistency.wrapper,
    GranularRegressor: consistency.granular,
    AdditiveGranularRegressor: consistency.additive,
    RefinedGranularRegressor: consistency.refined,
    Column: consistency.column,
    MLPRegressor: consistency.mlp,
    ContextGK: consistency.cgk,
}
