"""Test PI, rules and least fitting time over the seeds, of the tree and of the flat model."""

from reproduce import published, tables
from reproduce.mgfm_protocol import ONE_NODE
from reproduce.output import Row
from reproduce.runs import is_available, runs
from reproduce.verdicts import NOT_RUN

NO_ENERGY = (
    "The five energy rows need UCI's data: run `make energy` to download it, or put "
    "ENB2012_data.xlsx in the folder that GRANULAR_REF_DATA names."
)


def sized(row: Row, seconds: float) -> Row:
    """Add the counts of rules, which the paper gives for one node, and the times."""
    setting = tables.setting_of(row)
    seeded = runs([setting])[setting]
    return row | {
        "published rules": setting.P * setting.C,
        "rules in all nodes": len(seeded[0].model.rules_),
        "published s": seconds,
        "our s": min(run.seconds for run in seeded),
    }


def with_one_node(row: Row) -> Row:
    """The same published cell, read as a tree of a single node."""
    setting = tables.setting_of(row)._replace(model=ONE_NODE)
    ours = [run.test for run in runs([setting])[setting]]
    changed = (
        row | {"model": ONE_NODE, "fitted": ""} | tables.beside(row["published"], ours)
    )
    return sized(changed, row["published s"])


def not_run(cell: published.Cell, seconds: float, like: Row) -> Row:
    """A row that has the published values alone."""
    return (
        dict.fromkeys(like, "")
        | cell.setting._asdict()
        | {
            "split": cell.split,
            "published": cell.pi,
            "ours": NOT_RUN,
            "published rules": cell.setting.P * cell.setting.C,
            "published s": seconds,
        }
    )


def main() -> list[Row]:
    seconds = [value for values in published.SECONDS.values() for value in values]
    rows = list(map(sized, tables.with_fitted(tables.compare("mgfm", 5)), seconds))
    energy = [
        row for row in rows if (row["dataset"], row["model"]) == ("energy", "MGFM")
    ]
    rows += [
        not_run(cell, time, rows[0])
        for cell, time in zip(published.cells("mgfm", 5), seconds)
        if not is_available(cell.setting.dataset)
    ]
    tables.publish("mgfm", 5, __doc__, rows, extra=list(map(with_one_node, energy)))
    if not is_available("energy"):
        print(NO_ENERGY, end="\n\n")
    return rows


if __name__ == "__main__":
    main()
