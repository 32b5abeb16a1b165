"""Boxes and arrows, as inline SVG that follows the page's colours.

They run from top to bottom, and are narrow enough for a phone to show at full size.
"""

from collections.abc import Iterator, Sequence
from itertools import pairwise, product
from math import atan2, degrees

from granular_ref.models.tree import shapes

#: Each box's text and its middle: across as a share of the width, and down in rows.
Boxes = dict[str, tuple[float, float]]
Arrows = Sequence[tuple[str, str]]
WIDTH = 356
ROW = 56
LINE = 16  # of text


def _half_size(text: str) -> tuple[float, float]:
    lines = text.splitlines()
    return 3.5 * max(map(len, lines)) + 9, LINE * len(lines) / 2 + 6


def _arrow(boxes: Boxes, start: str, end: str) -> str:
    """From the side of one box that faces the other."""
    (x0, y0), (x1, y1) = (
        (WIDTH * boxes[n][0], ROW * boxes[n][1]) for n in (start, end)
    )
    if y0 == y1:
        way = 1 if x1 > x0 else -1
        x0 += way * _half_size(start)[0]
        x1 -= way * _half_size(end)[0]
    else:
        way = 1 if y1 > y0 else -1
        y0 += way * _half_size(start)[1]
        y1 -= way * _half_size(end)[1]
        x1 += (
            (x0 - x1) / WIDTH * _half_size(end)[0] * 1.6
        )  # so that heads do not pile up
    turn = (
        f"translate({x1:.0f} {y1:.0f}) rotate({degrees(atan2(y1 - y0, x1 - x0)):.0f})"
    )
    line = f'<path class="line" d="M{x0:.0f} {y0:.0f}L{x1:.0f} {y1:.0f}"/>'
    return f'{line}<path class="head" d="M0 0L-7 3V-3Z" transform="{turn}"/>'


def _box(text: str, across: float, down: float) -> str:
    half_width, half_height = _half_size(text)
    x, top = WIDTH * across, ROW * down - half_height
    corner = f'x="{x - half_width:.0f}" y="{top:.0f}"'
    size = f'width="{2 * half_width:.0f}" height="{2 * half_height:.0f}"'
    lines = "".join(
        f'<text x="{x:.0f}" y="{top + LINE * number + 2:.0f}">{line}</text>'
        for number, line in enumerate(text.splitlines(), 1)
    )
    return f'<rect {corner} {size} rx="6"/>{lines}'


def diagram(caption: str, boxes: Boxes, arrows: Arrows) -> str:
    """Draw each box where it is placed, and each arrow between two of them."""
    parts = [_arrow(boxes, *arrow) for arrow in arrows]
    parts += [_box(text, *place) for text, place in boxes.items()]
    height = ROW * max(down for _, down in boxes.values()) + 48
    view = f'viewBox="0 -24 {WIDTH} {height:.0f}" width="{WIDTH}"'
    picture = f'<svg role="img" aria-label="{caption}" {view}>{"".join(parts)}</svg>'
    return f'<figure class="diagram">{picture}<figcaption>{caption}</figcaption></figure>\n'


def row(names: Sequence[str], down: float) -> Boxes:
    """Boxes spread evenly across."""
    return {name: ((i + 0.5) / len(names), down) for i, name in enumerate(names)}


def layers() -> str:
    rules = [f"R{r}" for r in range(1, 10)]
    contexts = ["z₁ ⊗ low", "z₂ ⊗ medium", "z₃ ⊗ high"]
    first, last = "the inputs x", "⊕ the granule Y"
    boxes = row([first], 0) | row(rules, 1.3) | row(contexts, 2.4) | row([last], 3.5)
    arrows = [*product([first], rules), *product(contexts, [last])]
    arrows += [(rule, contexts[r // 3]) for r, rule in enumerate(rules)]
    caption = (
        "Three contexts with three clusters each make nine rules, R1 to R9. Notice that the "
        "rules of one context share its triangle, so their strengths add up into one z."
    )
    return diagram(caption, boxes, arrows)


def tree(caption: str, structure: shapes.Tree) -> str:
    names = [f"x{j + 1}" for j in shapes.leaves(structure)]
    boxes = row(names, 0)
    arrows = []
    for i, sources in enumerate(shapes.wiring(structure, len(names)), 1):
        feeding = [names[source] for source in sources]
        level = max(boxes[name][1] for name in feeding)
        boxes |= {name: (boxes[name][0], level) for name in feeding}
        names.append(f"node {i}")
        boxes[names[-1]] = (sum(boxes[name][0] for name in feeding) / 2, level + 1)
        arrows += [(name, names[-1]) for name in feeding]
    return diagram(caption, boxes, arrows)


def tree_steps() -> str:
    steps = [
        "Step 1: correlate each input\nwith the target",
        "Step 2: pair the strongest inputs,\nand queue the others",
        "Steps 3 and 4: fit a granular model\nto each pair",
        "Step 5: join their modes\nwith the inputs that wait",
        "Step 6: fit the next level to those,\nuntil one node is left",
    ]
    boxes: Boxes = {step: (0.5, 1.2 * i) for i, step in enumerate(steps)}
    caption = (
        "How a tree is fitted. Notice that the shape is settled in the first two steps, "
        "before any model is fitted."
    )
    return diagram(caption, boxes, list(pairwise(steps)))


def aggregated(optimised: bool) -> str:
    lower = ["linear\nregression", "multilayer\nperceptron", "RBF\nnetwork"]
    first, upper, last = "the inputs x", "CGK model", "the granule Y"
    boxes = row([first], 0) | row(lower, 1.2) | row([upper], 2.4) | row([last], 3.4)
    arrows = [*product([first], lower), *product(lower, [upper]), (upper, last)]
    caption = (
        "Three ordinary regressors each predict the target. Notice that the granular model "
        "sees only those three predictions, however many inputs there are."
    )
    if optimised:
        boxes |= {"training PI": (0.86, 3.4), "GA moves\nthe feet": (0.86, 2.4)}
        arrows += pairwise([last, "training PI", "GA moves\nthe feet", upper])
        caption = (
            "The aggregated model under the GA. Notice that the loop takes in only the "
            "granular model: the three regressors are fitted once."
        )
    return diagram(caption, boxes, arrows)


def genetic() -> str:
    down = [
        "random feet",
        "candidate feet",
        "cluster again",
        "training PI",
        "best feet",
    ]
    up = ["select parents", "cross them", "mutate"]
    boxes: Boxes = {name: (0.25, i) for i, name in enumerate(down)}
    boxes |= {name: (0.75, 3 - i) for i, name in enumerate(up)}
    arrows = [*pairwise(down), *pairwise(["training PI", *up, "candidate feet"])]
    caption = (
        "The genetic algorithm. Notice the loop: each round is one generation, and the "
        "candidates with the higher PI are the likelier parents of the next."
    )
    return diagram(caption, boxes, arrows)


def snippets() -> Iterator[tuple[str, str]]:
    trees = {
        "Incremental. Notice that one more input enters at each level.": (
            shapes.chain(range(4))
        ),
        "Aggregated. Notice that every input enters at the first level.": (
            shapes.pair_off(range(4))
        ),
        "Cascaded. Notice that it starts aggregated, and goes on incrementally.": (
            shapes.chain([shapes.pair_off(range(4)), 4])
        ),
    }
    yield "layers.md", layers()
    yield "trees.md", "\n".join(tree(*item) for item in trees.items())
    yield "tree-steps.md", tree_steps()
    yield "aggregated.md", aggregated(optimised=False)
    yield "aggregated-optimised.md", aggregated(optimised=True)
    yield "genetic.md", genetic()
