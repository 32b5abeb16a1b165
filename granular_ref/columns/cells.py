"""What the text in a cell means: nothing, a number, a date or a word."""

import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from itertools import islice
from typing import Any

import numpy as np

from granular_ref._support.arrays import Array

_MARKS = (
    r"na n/a n.a. n.a n.d. nan -nan null none nil missing <na> \n ? ?? - -- --- – — "
    ". .. ... #n/a #nv #na #div/0! #value! #num! #ref! #null! #name?"
)
MISSING = frozenset(["", *_MARKS.split()])
VOTES = 300  # cells that are enough to tell a decimal mark

_ASCII = {0x2212: "-", 0x2013: "-"} | {
    code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)
}
_DRESS = r"[$€£¥%\s\u00a0\u202f]"
_TWO_NUMBERS = re.compile(r"[\d.,] (?!\d{3}(?!\d))[\d.,+-]|[.,]\d+ \d")
_GROUPS = r"[1-9]\d{{0,2}}(?:[{0}'’]\d{{3}})+|[1-9]\d?(?:,\d\d)+,\d{{3}}"
NUMBER = {
    mark: re.compile(
        rf"[+-]?(?:(?:{_GROUPS.format(group)}|\d+)(?:[{mark}]\d*)?|[{mark}]\d+)(?:[eE][+-]?\d+)?"
    )
    for mark, group in [(".", ","), (",", ".")]
}
_CLOCK = r"\d{1,2}:\d\d(?::\d\d(?:[.,]\d+)?)?(?: ?[ap]m)?|\d\d\.\d\d\.\d\d"
_MONTH = (
    r"(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?"
    r"|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)\.?"
)
_DAY = (
    r"(?!00\.|\d\d\.(?:00|1[3-9]|[2-5]\d)\.\d\d$)"  # 18.30.00 is a time
    r"(?:\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.]\d\d(?:\d\d)?)"
    r"|\d{4}[-/m]\d\d|\d\d?/\d{4}|\d{4}[-/ ]?q[1-4]|q[1-4][-/ ]?\d{4}"
    rf"|\d{{4}} {_MONTH}|\d{{4}}[- ]?w\d\d"
    rf"|(?:\d{{1,2}}(?:st|nd|rd|th|\.)?[-/ ]?)?{_MONTH}[-/ ]?"
    rf"(?:\d{{1,2}}(?:st|nd|rd|th)?,?[-/ ])?\d{{2,4}}"
)
TIME = re.compile(_CLOCK, re.IGNORECASE)
DATE = re.compile(
    rf"(?:[a-z]{{3,9}},? )?(?:{_DAY})(?:[t, ]+(?:{_CLOCK}).{{0,7}})?", re.IGNORECASE
)


def key(text: object) -> str:
    """The form in which names and categories are compared: case and padding aside."""
    return " ".join(unicodedata.normalize("NFKC", str(text)).casefold().split())


def category_key(text: object) -> str:
    """As `key`, without a closing full stop, and with 1.0 equal to 1."""
    return re.sub(r"^(-?\d+)\.0+$", r"\1", re.sub(r"(?<=\w)\.$", "", key(text)))


def value_key(text: object) -> str:
    """As `category_key`, and with 01234 equal to 1234, and true and false to 1 and 0."""
    found = re.sub(r"^0+(?=\d+$)", "", category_key(text))
    return {"true": "1", "false": "0"}.get(found, found)


def name_key(text: object) -> str:
    """As `key`, and with an underscore equal to a space."""
    return key(str(text).replace("_", " "))


def gap_marks(missing: Collection[str]) -> frozenset[str]:
    """The keys of the usual marks for a gap, and of these further ones."""
    return MISSING | set(map(key, missing))


def bare(text: str) -> str:
    """A number without its currency or percent sign, or its spaces, and its minus in front."""
    text = text.translate(_ASCII).strip().removeprefix("'")
    if _TWO_NUMBERS.search(text):
        return text
    return re.sub(r"^\((.*)\)$|^(.+)-$", r"-\1\2", re.sub(_DRESS, "", text))


def marks(text: str) -> set[str]:
    """The decimal marks under which a cell is a number: none, one or both."""
    text = bare(text)
    return {mark for mark, pattern in NUMBER.items() if pattern.fullmatch(text)}


def decimal_mark(texts: Iterable[str]) -> str | None:
    """The mark of most of the numbers that allow only one, if there are any."""
    marked = (marks(text) for text in texts if "," in text or "." in text)
    votes = list(islice((found for found in marked if len(found) == 1), VOTES))
    return max(".,", key=lambda mark: votes.count({mark})) if votes else None


def kind_of(sample: Sequence[str], share: float) -> str:
    """What this share of the cells are: "number", "date", "time", or else "category"."""
    tests: dict[str, Any] = {
        "number": marks,
        "date": DATE.fullmatch,
        "time": TIME.fullmatch,
    }
    counts = Counter(sample).items()
    hits = {
        kind: sum(n for text, n in counts if test(text)) for kind, test in tests.items()
    }
    kind = max(hits, key=hits.__getitem__)
    return kind if hits[kind] >= share * len(sample) else "category"


def to_number(text: str, mark: str) -> float:
    """The number in a cell, or NaN. A percentage is a share, as in a spreadsheet."""
    digits = bare(text)
    if not NUMBER[mark].fullmatch(digits):
        return np.nan
    digits = re.sub(rf"[^\deE+\-{mark}]", "", digits).replace(",", ".")
    return float(
        f"{digits}e-2" if "%" in text and "e" not in digits.lower() else digits
    )


def to_numbers(texts: Array, mark: str) -> Array:
    """`to_number` for many cells. Plain ones, which most are, skip the patterns."""
    plain = re.compile(rf"-?\d+(?:[{mark}]\d+)?").fullmatch
    return np.array(
        [float(t.replace(",", ".")) if plain(t) else to_number(t, mark) for t in texts],
        float,
    )


def marked_numbers(missing: Collection[str]) -> list[float]:
    """The numbers that marks for a gap, such as "-200", stand for."""
    return [to_number(text, "." if "." in marks(text) else ",") for text in missing]
