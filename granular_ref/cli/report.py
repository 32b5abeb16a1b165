"""One self-contained HTML page about a fitted model."""

import base64
import html
import io
import warnings
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import groupby
from typing import Any

import numpy as np

from granular_ref import AdditiveGranularRegressor, __version__, plots
from granular_ref._support.extras import require
from granular_ref.beyond.additive.example import worked_example
from granular_ref.beyond.coverage import PREDICTION, CoverageByPart, calibration
from granular_ref.cli.findings import Findings
from granular_ref.models.tree import TreeGranularRegressor
from granular_ref.rules import markup, words
from granular_ref.rules.effects import Effects
from granular_ref.rules.rule_list import Rules

STYLE = """
body { font: 16px/1.5 system-ui, sans-serif; color: #263238; background: #fff;
  max-width: 62rem; margin: 2rem auto; padding: 0 1rem; overflow-wrap: anywhere }
h1 { font-size: 1.6rem; line-height: 1.25 }
table { border-collapse: collapse; font-size: .9rem }
th, td { border-bottom: 1px solid #dee2e6; padding: .35rem .9rem .35rem 0; vertical-align: top }
pre, .tex2jax_ignore { overflow-x: auto }
thead { display: table-header-group }
tr, figure { break-inside: avoid }
h2, h3 { break-after: avoid }
h3 { font-size: 1.05rem; margin: 1.6rem 0 0 }
.rule { display: flex; flex-wrap: wrap; gap: 0 2rem; align-items: center }
.rule figure { flex: 0 1 26rem; margin: 0 }
.rule > div { max-width: 100% }
.rule table + table { margin-top: .6rem }
td.short, th.short { white-space: nowrap }
.figures { display: grid; grid-template-columns: repeat(auto-fill, minmax(19rem, 1fr)); gap: 1rem }
figure { margin: 1rem 0 0 }
img { width: 100%; max-width: 26rem }
.rules { padding: 0; list-style: none }
.rules li { border-bottom: 1px solid #dee2e6; padding: .4rem 0; white-space: pre-line }
figcaption, footer, .key { color: #5c6770; font-size: .9rem }
footer { margin-top: 2rem }
@media (max-width: 420px) { th, td { padding-right: .5rem } table { font-size: .85rem } }
"""
FIGURES_KEY = (
    "Coverage is the share of targets between lower and upper, and width is the mean "
    "distance between those. PI is coverage times (1 - width / the target's range): "
    "higher is better. RMSE is the typical error of the mode. The additive model is the "
    "easier to read, and the refined one usually the more accurate."
)
CHANCES_KEY = (
    "The log loss and the Brier score both measure how far the chances lie from what "
    "happened: lower is better. The row for the mean gives every row the overall rate."
)
BAND_KEY = (
    "A shaded band or a bar shows how uncertain a rule is: it should hold the true effect "
    "eight or nine times in ten."
)
EFFECTS_KEY = (
    "An input's share is how far the answer moves without it, compared with the others. An effect "
    "shows what the model does, and not what would happen if you changed the input."
)
RULES_KEY = (
    "An answer is a granule: a lower limit, a most likely value and an upper limit. A fuzzy "
    "condition holds to a degree, and its rule applies to that degree."
)
WIDTH = 3.6  # inches, which a phone shows at about full size
PHONE = 46  # characters across
CURVES = 12


def _figure(
    draw: Callable[[Any], Any], height: float, caption: str = "", alt: str = ""
) -> str:
    """A vector figure inside the page, which a browser can also save on its own."""
    settings = {"svg.hashsalt": "granular_ref", "svg.fonttype": "none"}
    svg = io.BytesIO()
    with require("matplotlib", "plot").rc_context(settings), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph")
        figure = require("matplotlib.figure", "plot").Figure(
            (WIDTH, height), layout="constrained"
        )
        ax = draw(figure.subplots())
        figure.savefig(svg, format="svg", metadata={"Date": None, "Creator": None})
    source = f"data:image/svg+xml;base64,{base64.b64encode(svg.getvalue()).decode()}"
    words = html.escape(
        markup.one_line(caption or alt or f"The effect of {ax.get_title('left')}")
    )
    image = f'<img alt="{words}" src="{source}">'
    return (
        f"<figure>{image}{f'<figcaption>{words}</figcaption>' * bool(caption)}</figure>"
    )


def _paragraphs(lines: Iterable[str], kind: str = "") -> str:
    return "".join(
        f'<p class="{kind}">{html.escape(markup.one_line(line))}</p>' for line in lines
    )


def _quality(found: Findings) -> Iterator[str]:
    yield "<h2>How good it is</h2>"
    yield _paragraphs([f"On unseen rows, by {found.held.method}:"])
    yield markup.html_blocks([found.comparison()])
    yield _paragraphs([*found.verdicts, found.opening()[-1], found.split])
    yield _paragraphs([FIGURES_KEY if found.held.ends is None else CHANCES_KEY], "key")


def _effects(effects: Effects, drawn: int) -> Iterator[str]:
    yield "<h2>What matters</h2>"
    yield effects._repr_html_()
    yield _paragraphs([EFFECTS_KEY], "key")
    yield '<div class="figures">'
    for effect in effects[:drawn]:
        yield _figure(partial(plots.effect, effects, effect.name), 2.4)
    yield "</div>"


def _rules(found: Findings) -> Iterator[str]:
    rules: Rules = found.model.rules_
    yield _paragraphs(rules.opening)
    items = "".join(f"<li>{html.escape(words.sentence(rule))}</li>" for rule in rules)
    yield f'<ul class="rules">{items}</ul>'
    yield rules.notes_html(PHONE)
    yield _paragraphs([RULES_KEY], "key")
    if isinstance(tree := found.model, TreeGranularRegressor):
        *branches, _ = tree.describe().splitlines()
        yield "<pre>" + html.escape("\n".join(branches)) + "</pre>"


def _tables(model: AdditiveGranularRegressor, found: Findings) -> Iterator[str]:
    """The additive model's rules, each drawn beside its numbers, and then one row worked."""
    rules = model.rules_
    yield _paragraphs(rules.opening)
    for rule in rules:
        if rule.table is None:
            yield _paragraphs([words.sentence(rule)])
            continue
        yield f'<h3>{html.escape(markup.one_line(rule.table.name))}</h3><div class="rule">'
        yield _figure(
            partial(plots.rule, rule), 2.6, alt=f"The rule on {rule.table.name}"
        )
        yield markup.html_blocks(rule.table.grid().parts(PHONE)) + "</div>"
    yield _paragraphs([BAND_KEY] * bool(len(rules)), "key")
    yield "<h3>The interval</h3>" + rules.notes_html(PHONE)
    X = found.file.X
    row = np.argsort(model.predict(X), kind="stable")[len(X) // 2]
    yield "<h2>One row, worked through</h2>"
    yield _paragraphs([f"This is line {found.file.lines[row]} of the file."])
    yield markup.html_blocks(worked_example(model, X.iloc[[row]]))


def _coverage(found: Findings) -> Iterator[str]:
    held = found.held
    if held.ends is not None:
        yield "<h2>Whether its chances come true</h2>"
        lead = "The held-out rows, in ten groups by the chance that they were given:"
        yield markup.html_blocks([lead, calibration(*held.chances(found.name))])
        return
    yield "<h2>Where it covers</h2>"
    draw = partial(
        plots.predictions,
        held.y,
        held.granules[found.name],
        name=found.model.target_name_,
    )
    yield '<div class="figures">'
    yield _figure(draw, 3.2, "Held-out targets against their granules.")
    for by, parts in groupby(found.parts.parts, lambda part: part.by):
        _, *rows = (row[1:] for row in CoverageByPart(tuple(parts)).table())
        head = "tenth of the prediction" if by == PREDICTION else by
        yield markup.html_blocks([[[head, "rows", "coverage", "width"], *rows]])
    yield "</div>"


def page(title: str, found: Findings) -> str:
    """The report: how good the model is, what matters, the rules, and then the details."""
    model = found.model
    title = markup.one_line(title)
    is_additive = isinstance(model, AdditiveGranularRegressor)
    about = (
        f"This report describes the {found.name} model, fitted on {found.rows_used:,} rows. "
        "The other models in the first table are there for comparison."
    )
    body = [
        f"<h1>{html.escape(title)}</h1>",
        _paragraphs([*found.misses, about]),
        *_quality(found),
        *_effects(model.effects(found.file.X), 0 if is_additive else CURVES),
        f"<h2>The rules of the {found.name} model</h2>",
        *(
            _tables(model, found)
            if isinstance(model, AdditiveGranularRegressor)
            else _rules(found)
        ),
        *_coverage(found),
        "<h2>How the file was read</h2>",
        _paragraphs([*found.opening()[:-1], *found.notes]),
        f"<footer>Made by granular_ref {__version__}.</footer>",
    ]
    return (
        '<!doctype html>\n<html lang="en"><head><meta charset="utf-8">'
        '<meta name="viewport" content="width=device-width, initial-scale=1">'
        f'<link rel="icon" href="data:,"><title>{html.escape(title)}</title>'
        f"<style>{STYLE}</style></head>\n<body>{''.join(body)}</body></html>\n"
    )
