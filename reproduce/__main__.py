"""Rerun every table and figure, and end with the verdict on each table."""

from importlib import import_module

from reproduce import figures, output, verdicts

TABLES = [("mgfm", n) for n in range(1, 6)] + [("cgk", n) for n in range(1, 11)]
CAPTION = (
    "A table is reproduced if the mean error under our protocol is at most "
    f"{verdicts.REPRODUCED['PI']} of PI, or {verdicts.REPRODUCED['MPa']} MPa. It is matched if the "
    f"mean error under a fitted reading is at most {verdicts.MATCHED}. A table of the genetic "
    "algorithm (GA) counts only if the match is lost when the GA is skipped, and its feet must be "
    "nearer than 95% of random moves. The means leave out P = 2, the feet before the GA, and "
    "two misprints."
)


def main() -> None:
    summary = [
        verdicts.summary(
            paper, table, import_module(f"reproduce.{paper}_table_{table}").main()
        )
        for paper, table in TABLES
    ]
    figures.main()
    output.publish("summary", CAPTION, summary)


if __name__ == "__main__":
    main()
