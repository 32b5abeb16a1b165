"""The keys of a model file, as tables, from the schema that reads and writes them."""

from collections.abc import Iterator, Mapping

from granular_ref.storage import schema
from granular_ref.storage.forms import Field

COMMON = {
    "`kind`": "text | Which of the tables below applies",
    "`parameters`": "object | [See below](#parameters)",
    "`inputs_named`": "flag | Whether the names are the user's, and not x0, x1, …",
}


def table(
    title: str, fields: Mapping[str, Field], first: Mapping[str, str] = {}
) -> str:
    rows = {**first} | {
        f"`{key}`": f"{field.form.words} | {field.meaning}"
        for key, field in fields.items()
    }
    lines = "".join(f"| {key} | {rest} |\n" for key, rest in rows.items())
    return f"### {title}\n\n| Key | Value | Meaning |\n|---|---|---|\n{lines}\n"


def snippets() -> Iterator[tuple[str, str]]:
    parts = [
        table("Every model", schema.INPUTS, COMMON),
        table("Every granular regressor", schema.REGRESSOR),
    ]
    for name, kind in schema.KINDS.items():
        shared = schema.INPUTS | schema.REGRESSOR
        particular = {
            k: v for k, v in schema.ESTIMATORS[kind].items() if k not in shared
        }
        parts.append(table(f"Kind `{name}`", particular))
    for kind, fields in schema.RECORDS.items():
        parts.append(table(f"Object: {schema.RECORD_NAMES[kind]}", fields))
    yield "schema.md", "".join(parts)
