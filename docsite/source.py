"""The package's source as one file, so that a reader of the site can install it."""

from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

from docsite.equations import ROOT

BUILD_FILES = ("pyproject.toml", "setup.py", "README.md", "LICENSE")
COMPILED = (".pyc", ".so", ".pyd")


def write_archive(path: Path) -> None:
    """A zip file that pip can build and install."""
    package = sorted((ROOT / "granular_ref").rglob("*.*"))
    with ZipFile(path, "w", ZIP_DEFLATED) as archive:
        for file in [*(ROOT / name for name in BUILD_FILES), *package]:
            if file.suffix not in COMPILED:
                archive.write(file, Path("granular_ref") / file.relative_to(ROOT))
