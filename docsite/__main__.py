"""Write docs/generated, which the pages include."""

import shutil

from docsite import (
    commands,
    diagrams,
    equations,
    explorer,
    labs,
    results,
    schema,
    source,
)
from docsite.equations import ROOT

GENERATED = ROOT / "docs" / "generated"
KATEX = ROOT / "node_modules" / "katex"


def main() -> None:
    shutil.rmtree(GENERATED, ignore_errors=True)
    shutil.copytree(
        ROOT / "results", GENERATED / "results", ignore=shutil.ignore_patterns("*.md")
    )
    shutil.copytree(KATEX / "dist" / "fonts", GENERATED / "katex" / "fonts")
    for file in (KATEX / "dist" / "katex.min.css", KATEX / "LICENSE"):
        shutil.copy(file, GENERATED / "katex")
    source.write_archive(GENERATED / "granular_ref.zip")
    snippets = [*equations.snippets(), *diagrams.snippets(), *schema.snippets()]
    snippets += [
        *results.snippets(),
        *commands.snippets(),
        *labs.notebooks(),
        *explorer.frames(),
    ]
    for name, text in snippets:
        (GENERATED / name).parent.mkdir(exist_ok=True)
        (GENERATED / name).write_text(text, "utf-8")


if __name__ == "__main__":
    main()
