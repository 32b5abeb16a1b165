"""The summary of the rerun tables, with a link from each row to its table."""

import re
from collections.abc import Iterator

from docsite.equations import ROOT

TERMS = ("our protocol", "fitted reading")


def snippets() -> Iterator[tuple[str, str]]:
    text = (ROOT / "results" / "summary.md").read_text("utf-8")
    text = re.sub(
        r"^\| (\w+) (\d+) ", r"| [\1&nbsp;\2](#\1-table-\2) ", text, flags=re.M
    )
    for term in TERMS:
        text = text.replace(term, f"[{term}](../glossary.md#{term.replace(' ', '-')})")
    yield "summary.md", text
