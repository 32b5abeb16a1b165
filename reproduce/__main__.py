"""Rerun every table and figure, and end with a summary and the verdicts."""

from importlib import import_module

from reproduce import claims, controls, figures, output, readings, verdicts

TABLES = [("mgfm", n) for n in range(1, 6)] + [("cgk", n) for n in range(1, 11)]
CAPTION = (
    f"All 15 tables. One is reproduced if our protocol's mean error is at most "
    f"{verdicts.REPRODUCED['PI']} of PI or {verdicts.REPRODUCED['MPa']} MPa, and matched if a "
    f"fitted reading's is at most {verdicts.MATCHED}. A table of the GA must also fail with the "
    "GA never run. The means leave out P = 2, the feet before the GA, and two misprints."
)


def main() -> None:
    summary = [
        verdicts.summary(
            paper, table, import_module(f"reproduce.{paper}_table_{table}").main()
        )
        for paper, table in TABLES
    ]
    figures.main()
    readings.main()
    controls.main()
    judged = claims.table()
    output.publish("summary", CAPTION, summary)
    claims.publish(judged)


if __name__ == "__main__":
    main()
