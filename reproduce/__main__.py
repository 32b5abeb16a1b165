"""Rerun every table and figure, and end with the verdict on each table."""

from importlib import import_module

from reproduce import figures, output, verdicts

TABLES = [("mgfm", n) for n in range(1, 6)] + [("cgk", n) for n in range(1, 11)]
CAPTION = (
    f"All 15 tables. One is reproduced if our protocol's mean error is at most "
    f"{verdicts.REPRODUCED['PI']} of PI or {verdicts.REPRODUCED['MPa']} MPa, and matched if a "
    f"fitted reading's is at most {verdicts.MATCHED}. A table of the GA must also fail with the "
    "GA never run, and its feet must beat 95% of random moves. The means leave out P = 2, "
    "the feet before the GA, and two misprints."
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
