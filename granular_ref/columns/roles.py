"""What a column is for: an input, the group, or nothing."""

import re

import numpy as np

from granular_ref._support.arrays import Array
from granular_ref.columns.column import LEAST_ROWS, MAX_LEVELS
from granular_ref.columns.written import Written

HINT = "; keep it with --use"
USUAL_LEVELS = 50
MOST_SPELLINGS = 10 * MAX_LEVELS  # past this, no merging could leave few enough
LEAST_GROUPS = 3
REPEATED = 0.2  # of the rows must share their identifier with an earlier one
SKIPPED = 0.01  # of a counter's steps may jump, over rows that were lost or misread

_IDENTIFIER = re.compile(r"(.*[ _.-])?(?i:id|uuid|guid)|.*[a-z]I[Dd]|(?i:id[ _.-].*)")
_UNIT = (
    "subject|subj|patient|participant|person|individual|respondent|customer|client|user"
    "|student|animal|household|farm|store|shop|site|firm|company|school|hospital|device"
)
_OF_A_UNIT = re.compile(
    rf"({_UNIT})[ _.-]?(#|id|no\.?|nr\.?|num|number|code|key|name)|subject|patient|participant",
    re.IGNORECASE,
)
_COUNTER = re.compile(
    r"(.*[ _.-])?(no\.?|nr\.?|number|index|row|rownames|key|#)|unnamed.*", re.IGNORECASE
)


class LeftOut(Exception):
    """A column is not an input, for the reason given."""


def is_identifier(name: str) -> bool:
    """Whether a column's name says that it identifies something."""
    return bool(_IDENTIFIER.fullmatch(name) or _OF_A_UNIT.fullmatch(name))


def group_count(labels: Written) -> int:
    """How many groups an identifier makes, or 0 if it hardly repeats."""
    codes, _ = labels.categories(exact=True)
    given = codes[codes >= 0]
    count = len(np.unique(given))
    repeats = len(given) - count >= REPEATED * len(codes)
    return count if repeats and count >= LEAST_GROUPS else 0


def numbers_the_rows(name: str, values: Array) -> bool:
    """Whether numbers only count the rows."""
    if (values != np.rint(values)).any():
        return False
    steps = np.diff(values)
    rising = (steps > 0).all()
    from_the_start = rising and values[0] in (0, 1) and len(values) > 4
    if from_the_start and np.mean(steps > 1) <= SKIPPED:
        return True
    unnamed = re.fullmatch(r"column \d+", name) and rising
    return bool(
        (unnamed or _COUNTER.fullmatch(name)) and len(np.unique(values)) == len(values)
    )


def categories_of(
    written: Written, exact: bool, asked: bool
) -> tuple[Array, list[list[str]]]:
    """As `Written.categories`, or LeftOut. One that was `asked` for may have more of them."""
    if len(written.texts) > MOST_SPELLINGS:
        raise LeftOut(f"it has more different texts than the limit of {MAX_LEVELS}")
    codes, spellings = written.categories(exact)
    if len(spellings) == 1 and len(spellings[0]) > 1:  # only they tell rows apart
        codes, spellings = written.categories(exact=True)
    count = len(spellings)
    usual = min(USUAL_LEVELS, max(len(codes) // 2, 2))
    if count > (MAX_LEVELS if asked else usual):
        limit = f"; the limit is {MAX_LEVELS}" if asked else HINT
        raise LeftOut(f"its {count:,} different texts look like identifiers{limit}")
    sizes = np.bincount(codes + 1)
    if np.count_nonzero(sizes) < 2:
        raise LeftOut("it never varies" if count else "it is empty")
    if np.count_nonzero(sizes >= LEAST_ROWS) < 2:
        raise LeftOut(f"fewer than two of its values are in {LEAST_ROWS} rows or more")
    return codes, spellings


def require_measure(name: str, values: Array, asked: bool) -> None:
    """Raise LeftOut unless numbers, dates or times vary, and do more than count the rows."""
    given = values[~np.isnan(values)]
    gaps = len(values) - len(given)
    if not len(given) or (np.ptp(given) == 0 and gaps < LEAST_ROWS):
        raise LeftOut("it never varies" if len(given) else "it is empty")
    if not asked and numbers_the_rows(name, given):
        raise LeftOut(f"it numbers the rows{HINT}")
