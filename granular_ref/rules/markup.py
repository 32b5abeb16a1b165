"""Tables in HTML, Markdown and LaTeX, in which users' text stays text."""

import html
import re
import unicodedata
from collections.abc import Collection, Iterable, Sequence

Table = Sequence[Sequence[str]]  # the heading, then the rows

SHORT_CELL = 10  # characters
LISTED = 16

_SMALL_GREEK = (
    "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi o pi rho "
    "varsigma sigma tau upsilon phi chi psi omega"
)
_CAPITAL_GREEK = (  # LaTeX has no command for those that look Latin
    "A B Gamma Delta E Z H Theta I K Lambda M N Xi O Pi P - Sigma T Upsilon Phi X Psi Omega"
)
_MATHS = {
    chr(ord(first) + i): name if len(name) == 1 else "\\" + name
    for first, names in [("α", _SMALL_GREEK), ("Α", _CAPITAL_GREEK)]
    for i, name in enumerate(names.split())
} | {
    "≤": r"\le",
    "≥": r"\ge",
    "≠": r"\ne",
    "≈": r"\approx",
    "−": "-",
    "√": r"\surd",
    "×": r"\times",
    "∞": r"\infty",
}
_MATHS |= {digit: f"_{i}" for i, digit in enumerate("₀₁₂₃₄₅₆₇₈₉")}
_GREEK = re.compile("[\u0370-\u03ff\u1f00-\u1fff\u00b5\u2126]")
_LATEX = str.maketrans(
    {character: f"${command}$" for character, command in _MATHS.items()}
    | {character: "\\" + character for character in "&%$#_{}"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", "±": r"$\pm$"}
    | {"[": "{[}", "]": "{]}", "*": "{*}"}  # these would be options of a preceding \\
)


def one_line(text: str) -> str:
    """Text with no line breaks or terminal control codes."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f\u2028\u2029\ufffe\uffff]+", " ", text)


def some_of(names: Sequence[str]) -> str:
    """A list of names in a sentence. A long one is cut short, and says so."""
    rest = len(names) - LISTED
    return ", ".join(names[:LISTED]) + f" and {rest:,} more" * (rest > 0)


def text_table(table: Table) -> str:
    """Indented columns that line up."""
    cells = [list(map(one_line, row)) for row in table]
    widths = [max(map(len, column)) for column in zip(*cells)]
    return "\n".join(
        "  " + "  ".join(map(str.ljust, row, widths)).rstrip() for row in cells
    )


def _short(cell: str) -> str:
    """A class for a cell that a narrow page should not break."""
    return ' class="short"' if len(cell) <= SHORT_CELL else ""


def _html_row(row: Sequence[str], tag: str) -> str:
    cells = (
        f'<{tag}{_short(cell)} style="text-align:left">{html.escape(one_line(cell))}</{tag}>'
        for cell in row
    )
    return f"<tr>{''.join(cells)}</tr>"


def html_blocks(blocks: Iterable[str | Table]) -> str:
    """Paragraphs and tables. A table's heading repeats on each printed page."""
    parts = []
    for block in blocks:
        if isinstance(block, str):
            parts.append(f"<p>{html.escape(one_line(block))}</p>")
        elif block:
            body = "".join(_html_row(row, "td") for row in block[1:])
            head = _html_row(block[0], "th")
            parts.append(f"<table><thead>{head}</thead><tbody>{body}</tbody></table>")
    # The classes keep a notebook's MathJax out.
    return f'<div class="tex2jax_ignore mathjax_ignore">{"".join(parts)}</div>'


def _markdown(text: str) -> str:
    text = html.escape(one_line(text), quote=False)
    return re.sub(r"([\\`*_\[\]|#~])", r"\\\1", text).replace("$", "&#36;")


def markdown_text(text: str) -> str:
    """A paragraph."""
    return _markdown(text) + "\n"


def markdown_table(table: Table, notes: Iterable[str] = ()) -> str:
    """A pipe table, and paragraphs below it."""
    lines = [f"| {' | '.join(map(_markdown, row))} |" for row in table]
    lines.insert(1, "|" + " --- |" * len(table[0]))
    return "\n\n".join(["\n".join(lines), *map(_markdown, notes)]) + "\n"


def _latex(text: str) -> str:
    unaccented = _GREEK.sub(lambda m: unicodedata.normalize("NFKD", m[0])[0], text)
    return one_line(unaccented).translate(_LATEX)


def latex_table(table: Table, columns: str, notes: Iterable[str] = ()) -> str:
    """A tabular with the given column types, which needs no package."""
    head, *rows = (" & ".join(map(_latex, row)) + r" \\" for row in table)
    lines = [rf"\begin{{tabular}}{{{columns}}}", r"\hline", head, r"\hline", *rows]
    lines += [r"\hline", r"\end{tabular}"]
    return "\n\n".join(["\n".join(lines), *map(_latex, notes)]) + "\n"


def latex_text(text: str) -> str:
    """A paragraph."""
    return _latex(text) + "\n"


def latex_results(table: Table, best: Collection[tuple[int, int]], caption: str) -> str:
    """A whole floating table, with the cells at these rows and columns in bold."""
    head, *rows = (
        " & ".join(
            rf"\textbf{{{_latex(cell)}}}" if (i, j) in best else _latex(cell)
            for j, cell in enumerate(row)
        )
        + r" \\"
        for i, row in enumerate(table)
    )
    lines = [
        r"\begin{table}",
        r"\centering\small",
        rf"\caption{{{_latex(caption)}}}",
        rf"\begin{{tabular}}{{l{'r' * (len(table[0]) - 1)}}}",
        *(r"\hline", head, r"\hline", *rows, r"\hline"),
        r"\end{tabular}",
        r"\end{table}",
    ]
    return "\n".join(lines) + "\n"


def latex_rows(table: Table, widths: Sequence[float]) -> str:
    """A table as one tabular for each row, so that a page can end between any two."""
    columns = "".join(rf"p{{{width:.3g}\linewidth}}" for width in widths)
    rows = [
        rf"\noindent\begin{{tabular}}{{@{{}}{columns}@{{}}}}{rule}"
        + " & ".join(rf"\raggedright {_latex(cell)}" for cell in row)
        + r"\tabularnewline\end{tabular}"
        for rule, row in zip(["", *[r"\hline "] * len(table)], table)
    ]
    return "\n\n".join(rows) + "\n"


def latex_grid(table: Table) -> str:
    """A table of numbers under labels that wrap, as a paragraph of its own."""
    share = 0.5 if len(table[0]) == 2 else 0.22
    longest = (max(map(len, column)) for column in list(zip(*table))[1:])
    columns = "".join(
        "r" if length <= 2 * SHORT_CELL else "p{10em}" for length in longest
    )
    return r"\medskip\noindent" + latex_table(
        table, rf"p{{{share}\linewidth}}{columns}"
    )
