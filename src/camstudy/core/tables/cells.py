"""Interprets the text of a cell as a number in some locale, a missing value, or text."""

import math
import re
import unicodedata
from typing import Literal

Cell = str | int | float | bool | None
Decimal = Literal[".", ","]

GAPS = frozenset(
    {"NA", "N/A", "n/a", "na", "<NA>", "NaN", "nan", "NAN", "None", "NULL", "null", "[]", "[None]"}
    | {"-", "--", "–", "—", ".", "#N/A", "#NV", "#DIV/0!", "#VALUE!", "#REF!", "#NUM!", "#NAME?"}
)
"""How R, pandas, PsychoPy, SPSS and spreadsheets write a missing number."""
SHEET_ERROR = re.compile(r"#[\w/¡¿]+[!?]|#N/[AD]|#NV|Err:[0-9]{3}")
"""What a spreadsheet shows for a formula that failed, such as ``#DIV/0!``."""
TRUTHS = {"true": True, "false": False, "wahr": True, "falsch": False, "vrai": True, "faux": False}

PLAIN_NUMBER = re.compile(r"[-+]?(?:[0-9]{1,300}(?:\.[0-9]*)?|\.[0-9]+)(?:[eE][-+]?[0-9]+)?")
PADDED = re.compile(r"0[0-9]+")
"""An identifier such as ``007``, which must not become 7."""
FORMULA = re.compile(r"'*\s*[=+\-@＝＋－＠]|'*[\t\r]")
"""Text that a spreadsheet would run, after any number of guarding apostrophes."""

_UNGROUPED = re.compile(r"-?[0-9]{1,15}([.,])(?:[0-9]{1,2}|[0-9]{4,})")
"""A fraction whose mark cannot be taken for a separator of thousands."""
_GROUPED = {
    ".": re.compile(r"[-+]?[1-9][0-9]{0,2}([,' ’])[0-9]{3}(?:\1[0-9]{3})*(?:\.[0-9]+)?"),
    ",": re.compile(r"[-+]?[1-9][0-9]{0,2}([.' ’])[0-9]{3}(?:\1[0-9]{3})*(?:,[0-9]+)?"),
}


def tidy(cell: Cell) -> Cell:
    """Normalise a cell's spaces and Unicode form. An empty cell becomes ``None``."""
    if not isinstance(cell, str):
        return cell
    if not cell.isascii():
        cell = unicodedata.normalize("NFC", cell).replace("\u00a0", " ").strip("\ufeff\u200b")
    return unguarded(cell.strip("\0").strip()) or None


def guarded(text: str) -> str:
    """Put an apostrophe before text that a spreadsheet would run as a formula."""
    return f"'{text}" if FORMULA.match(text) and not PLAIN_NUMBER.fullmatch(text) else text


def unguarded(text: str) -> str:
    """Remove the apostrophe that ``guarded`` added."""
    return text[1:] if text[:1] == "'" and FORMULA.match(text) else text


def whole(value: int | float) -> int | float:
    """Turn 12.0 into 12, so that a number does not depend on how it was formatted."""
    if isinstance(value, float) and value.is_integer() and abs(value) < 1e15:
        return int(value)
    return value


def number(text: str, decimal: Decimal) -> int | float | None:
    """Parse text as a finite number with this decimal mark. Returns ``None`` if it is not one."""
    if common := _UNGROUPED.fullmatch(text):  # Most measurements take this short way.
        return whole(float(text.replace(",", "."))) if common[1] == decimal else None
    if not text.isascii():
        if any(unicodedata.category(character) == "No" for character in text):
            return None  # Normalising would turn 10² into 102.
        text = unicodedata.normalize("NFKC", text).replace("−", "-")
    if text[:1] == "[" and text[-1:] == "]" and "," not in text:
        text = text[1:-1]  # PsychoPy stores a single response time as a list of one.
    if grouped := _GROUPED[decimal].fullmatch(text):
        text = text.replace(grouped[1], "")
    if decimal == ",":
        if "." in text:
            return None
        text = text.replace(",", ".")
    if not PLAIN_NUMBER.fullmatch(text):
        return None
    if text.lstrip("+-").isdigit():
        return int(text)
    return whole(value) if math.isfinite(value := float(text)) else None


def is_number(cell: Cell) -> bool:
    """Whether a cell is a number in any locale."""
    if isinstance(cell, str):
        return number(cell, ".") is not None or number(cell, ",") is not None
    return cell is not None and not isinstance(cell, bool)


def loose(name: str) -> str:
    """Drop a name's case, spaces and punctuation, so that ``RT (s)`` matches ``rt_s``."""
    return re.sub(
        r"[\s_.()\[\]]+|(?<=\w)-(?=\w)", "", unicodedata.normalize("NFKC", name)
    ).casefold()


def folded(text: str) -> str:
    """Drop a text's case and extra spaces."""
    return " ".join(text.casefold().split())


def likeness(text: str) -> str:
    """What is left of a word without the slips that make ``Walk.`` of ``walk``."""
    key = folded(unicodedata.normalize("NFKC", text)).rstrip(".")
    return key if len(key) > 1 else text  # `A` and `a` may well be two codes.


def as_text(cell: Cell) -> str:
    """Convert a cell to text, in the same way in every locale."""
    if isinstance(cell, bool):
        return "true" if cell else "false"
    return "" if cell is None else str(cell)
