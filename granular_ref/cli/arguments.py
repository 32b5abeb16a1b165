"""The commands and their options."""

from argparse import ArgumentParser
from typing import NoReturn

from granular_ref import __version__

MODELS = ("additive", "refined", "cfcm", "cgk", "tree", "aggregated", "optimized")
SEPARATORS = {"comma": ",", "semicolon": ";", "tab": "\t", "bar": "|", "space": " "}
DECIMALS = {"point": ".", "comma": ","}
BEST_PI = "best-pi"


def level(text: str) -> float | str:
    """A coverage, as a share or a percentage; or the word for none."""
    if text.lower() == BEST_PI:
        return BEST_PI
    return float(text[:-1]) / 100 if text.endswith("%") else float(text)


class Parser(ArgumentParser):
    """Reports a mistake in one line."""

    def error(self, message: str) -> NoReturn:
        self.exit(2, f"{self.prog}: error: {message} (see --help)\n")


def _reading(command: ArgumentParser) -> None:
    add = command.add_argument_group(
        "reading the file (worked out unless given)"
    ).add_argument
    add(
        "--missing",
        metavar="MARK",
        action="append",
        default=[],
        help="a further mark for a missing value, as in --missing=-200",
    )
    add("--separator", choices=SEPARATORS)
    add("--decimal", choices=DECIMALS)
    add("--dates", choices=("day-first", "month-first"))
    add("--header", metavar="LINE", type=int, help="the header's line; 0 for none")
    add("--sheet", metavar="NAME", help="the sheet of a workbook")
    add(
        "--encoding",
        metavar="NAME",
        help="such as cp1250 or mac-roman",
    )


def _fit(command: ArgumentParser) -> None:
    add = command.add_argument
    add(
        "data",
        metavar="DATA",
        help="a CSV, TSV, white-space or Excel file, or auto_mpg, boston, concrete or energy",
    )
    add(
        "--target",
        metavar="NAME",
        help='the column to predict: its name, its number from 1, or "last"',
    )
    add("--save", metavar="MODEL", help="keep the model, fitted on all rows, as JSON")
    add("--report", metavar="PAGE", help="write one HTML page with plots")
    add("--json", action="store_true", help="print the accuracy figures as JSON")
    add = command.add_argument_group("the model").add_argument
    add("--model", choices=MODELS, default=MODELS[0], help=f"default: {MODELS[0]}")
    add(
        "--coverage",
        metavar="LEVEL",
        type=level,
        help=f'the share of rows to cover, or "{BEST_PI}" for the best performance index; '
        "default: 0.9 for the additive and refined models",
    )
    for option, way in {"--rising": "rise", "--falling": "fall"}.items():
        meaning = (
            f"for the additive model: the answer can only {way} as this column rises"
        )
        add(option, metavar="NAME", action="append", default=[], help=meaning)
    add(
        "--max-rules",
        metavar="N",
        type=int,
        help="for the additive and refined models; default: 24",
    )
    add("--contexts", metavar="P", type=int, help="for the other models; default: 6")
    add("--clusters", metavar="C", type=int, help="for the other models; default: 3")
    add("--fuzzifier", metavar="M", type=float, help="for the other models; default: 2")
    add("--seed", metavar="N", type=int, default=0, help="default: 0")
    add = command.add_argument_group(
        "columns (each option may be repeated)"
    ).add_argument
    for option, meaning in {
        "--drop": "leave a column out",
        "--use": "keep a column that looks like an identifier or a date",
        "--categorical": "read a column as categories, exactly as they are spelt",
    }.items():
        add(option, metavar="NAME", action="append", default=[], help=meaning)
    add = command.add_argument_group(
        "what a new row is (worked out unless given)"
    ).add_argument
    add(
        "--group",
        metavar="NAME",
        help='a column such as the patient, to get results for new patients; or "none"',
    )
    add(
        "--time",
        metavar="NAME",
        help='a column of dates or numbers, to get results for later rows; or "none"',
    )
    _reading(command)


def _rows(command: ArgumentParser) -> None:
    add = command.add_argument
    add("model", metavar="MODEL", help="a file from fit --save")
    add("data", metavar="DATA", help="a file with the model's columns")
    add(
        "--keep",
        metavar="NAME",
        action="append",
        default=[],
        help="copy a column into the output",
    )
    add("--output", metavar="FILE", help="write to a file instead")
    _reading(command)


def parser() -> Parser:
    """The parser of the whole command line."""
    top = Parser(
        prog="granular-ref", description="Rules and prediction intervals from a table."
    )
    top.add_argument("--version", action="version", version=__version__)
    add = top.add_subparsers(dest="command", required=True).add_parser
    _fit(
        add(
            "fit",
            help="fit a model, and print its accuracy on unseen rows and its rules",
        )
    )

    _rows(add("predict", help="print lower, mode and upper for each row, as CSV"))

    explain = add("explain", help="print what each input adds to each row's answer")
    _rows(explain)
    explain.add_argument(
        "--line",
        metavar="N",
        type=int,
        action="append",
        default=[],
        help="explain this line of the file; default: the first 20 rows, or all as CSV",
    )
    explain.add_argument("--format", choices=("text", "csv"), default="text")

    rules = add("rules", help="print a saved model's rules")
    rules.add_argument("model", metavar="MODEL", help="a file from fit --save")
    rules.add_argument(
        "--format", choices=("text", "markdown", "latex", "csv"), default="text"
    )
    return top
