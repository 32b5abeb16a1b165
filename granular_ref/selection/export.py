"""A result that is one table, in each form that it exports to."""

from abc import ABC, abstractmethod
from typing import Any

from granular_ref._support.extras import require
from granular_ref.rules import markup


class Exportable(ABC):
    """It prints as text, and shows as a table in a notebook."""

    @abstractmethod
    def _records(self) -> list[dict[str, Any]]:
        """Every number, a dict to a row."""

    @abstractmethod
    def _table(self) -> markup.Table:
        """What is worth printing."""

    @abstractmethod
    def _caption(self) -> str:
        """How the figures were made."""

    def to_frame(self) -> Any:
        """Every number, as a DataFrame."""
        return require("pandas", "cli").DataFrame(self._records())

    def to_markdown(self) -> str:
        """A Markdown table, and its caption."""
        return markup.markdown_table(self._table(), [self._caption()])

    def to_latex(self) -> str:
        """A LaTeX tabular, and its caption.

        Latin and Greek names need no package. Other scripts need XeLaTeX or LuaLaTeX, and
        a font that has them.
        """
        table = self._table()
        return markup.latex_table(table, "l" * len(table[0]), [self._caption()])

    def __repr__(self) -> str:
        return f"{markup.text_table(self._table())}\n{markup.one_line(self._caption())}"

    def _repr_html_(self) -> str:
        return markup.html_blocks([self._table(), self._caption()])
