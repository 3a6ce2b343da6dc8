"""Finds the codes that stand for no answer in another program's table, such as −9, and asks."""

import math
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from itertools import compress

from camstudy.analysis.display import counted, joined
from camstudy.analysis.table_answers import point_of
from camstudy.analysis.table_columns import Naming
from camstudy.core.errors import UserError
from camstudy.core.tables import FileTable
from camstudy.core.tables.cells import folded

NO_OTHERS = "none"
"""The value of ``missing`` which says that every other code is an answer."""
_LONG_CODES = {
    sign * int(digit * length + last)
    for digit, last in ("99", "98", "97", "96", "88", "77", "66")
    for length in range(1, 7)
    for sign in (1, -1)
}
"""The habits of SPSS and survey tools: 99, 998, −77 and the like."""
_GAP_WORDS = {"NA", "N/A", "n/a", "<NA>", "NaN", "nan", "NULL", "null", "#N/A"}
"""R, pandas and spreadsheets write these for a gap, but among words they may be a level."""


def _key(text: str) -> object:
    """A number by its value, and a word without its case."""
    point = point_of(text)
    return folded(text) if point is None else point


def _keys(texts: list[str]) -> dict[str, object]:
    """Each text's ``_key``. pandas reads the plain numbers, which may be very many."""
    import pandas as pd

    plain = pd.to_numeric(pd.Series(texts, dtype=object), errors="coerce").tolist()
    return {x: n if math.isfinite(n) else _key(x) for x, n in zip(texts, plain, strict=True)}


def empty_missing(
    table: FileTable,
    answers: Sequence[str],
    factors: Sequence[str],
    kept: Sequence[bool],
    missing: Sequence[str],
    known: Collection[str],
    flag: Naming,
) -> list[str]:
    """Empty the cells that hold a declared code, and return a sentence for each such column.

    Raises ``UserError`` if a row that is ``kept`` seems to hold another code, unless that is
    ``known`` as an answer. In ``factors``, a number is emptied only if it looks like a code there,
    so that trial 99 of 120 stays.
    """
    declared = {_key(code) for code in missing if code != NO_OTHERS}
    statements = []
    doubts: dict[str, str] = {}
    for name in dict.fromkeys([*answers, *factors]):
        texts = table.texts(name)
        keys = _keys(list(filter(None, dict.fromkeys(texts))))
        seen = Counter(filter(None, compress(texts, kept)))
        suspects = _suspects(seen, keys, name in answers)
        codes = {
            text
            for text, key in keys.items()
            if key in declared and (name in answers or text in suspects or isinstance(key, str))
        }
        if codes:
            table.empty(name, [text in codes for text in texts])
            cells = counted(sum(seen[code] for code in codes), "cell")
            statements.append(f"In `{name}`, {_quoted(codes)} was read as no answer ({cells}).")
        for text in (text for text in suspects if text not in codes and text not in known):
            doubts.setdefault(text, table.place(texts.index(text), name))
    if doubts and NO_OTHERS not in missing:
        shown = (str(_key(text)) if point_of(text) is not None else text for text in doubts)
        all_codes = ",".join(dict.fromkeys([*missing, *shown]))
        raise UserError(
            f"{_quoted(doubts)} may stand for no answer",
            place=next(iter(doubts.values())),
            remedy=f"If so, give `{flag('missing')} {all_codes}`. To analyse such a value as it "
            f"is, give `{flag('missing')} {','.join([*missing, NO_OTHERS])}`.",
        )
    return statements


def _quoted(texts: Collection[str]) -> str:
    return joined([f"`{text[:60]}`" for text in sorted(texts)], 12)


def _suspects(seen: Counter[str], keys: Mapping[str, object], is_answer: bool) -> list[str]:
    """The texts of a column that look like codes. ``seen`` counts each text."""
    numbers = {text: key for text in seen if isinstance(key := keys[text], int | float)}
    counts = Counter([numbers[text] for text in seen.elements() if text in numbers])
    codes = _codes(counts)
    if is_answer:
        return [text for text, value in numbers.items() if value in codes]
    # Levels are chosen and not measured, so -1 or 9 among them is no surprise.
    odd = [text for text, x in numbers.items() if x in codes and (x == -9 or abs(x) > 9)]
    has_words = any(text not in numbers and text not in _GAP_WORDS for text in seen)
    return odd + [text for text in seen if has_words and text in _GAP_WORDS]


def _codes(counts: Counter[float]) -> set[float]:
    """The customary codes that stand apart from a column's other numbers."""
    strong = counts.keys() & {-9, *_LONG_CODES}
    rest = [x for x in counts if x not in strong]
    if not rest:
        return {x for x in strong if x < 0}
    low, high = min(rest), max(rest)
    # SoSci Survey and Qualtrics number a "don't know" -1 or -2, below a scale that starts at 1.
    small = {x for x in rest if x < 0}
    if 0 in counts or high <= -low or not small <= {-1, -2, -3, -8}:
        small = set()
    low = min(x for x in rest if x not in small)
    below = {x for x in strong if x < 0 and (low >= 0 or low - x >= high - low)}
    above = {x for x in strong if x > 0 and x - high >= max(high - low, abs(high))}
    found = {x for x in below if -x not in counts or -x in above} | above | small
    return found | ({9} if _nine_is_apart(counts, found) else set())


def _nine_is_apart(counts: Counter[float], codes: set[float]) -> bool:
    """Whether 9 is above a shorter scale, with so many answers that the gap is hardly chance."""
    scale = {x: n for x, n in counts.items() if x != 9 and x not in codes}
    if 9 not in counts or not scale.keys() <= set(range(8)):
        return False
    return sum(scale.values()) >= (10 if max(scale, default=0) <= 5 else 30)
