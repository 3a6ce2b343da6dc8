"""Typed numbers. `study/web/static/numbers.js` reads them in the same way."""

import math
import re
import unicodedata
from collections.abc import Callable
from typing import NamedTuple

from camstudy.protocols.strings import Strings
from camstudy.protocols.variables import substitute

PAUSE_S = 1.5
"""After this long, a digit begins a new number on a scale or a slider."""
_SIGNS = {"\u2212": "-", "\u2013": "-", "\u066b": ".", "\u060c": ",", "\u3002": "."}
_BESIDE_NUMBERS = "%/$€£"
"""Signs of the digit row that people type in or after a number."""
_NUMBER = re.compile(r"-?([0-9]+[.,]?[0-9]*|[.,][0-9]+)")
_TWO_WAYS = re.compile(r"-?[1-9][0-9]{0,2}[.,][0-9]{3}")


def plain(text: str) -> str:
    """Write the digits and signs of any script as 0 to 9, `-`, `.` and `,`."""
    letters = unicodedata.normalize("NFKC", text).strip()
    return "".join(_SIGNS.get(one) or str(unicodedata.decimal(one, one)) for one in letters)


def unambiguous(decimal: str) -> str:
    """Write a decimal so that its point cannot be taken to mark thousands."""
    if not _TWO_WAYS.fullmatch(decimal):
        return decimal
    return decimal.rstrip("0").rstrip(".,") if decimal.endswith("0") else f"{decimal}0"


def with_digit_key(entry: str, digit: str, typed: str, signed: bool) -> str:
    """Add a key of the digit row to a number box. It counts as its digit, so that AZERTY needs no
    Shift, unless what it typed belongs to a number. ``signed`` is whether that may be negative.
    """
    if (
        plain(typed).isdigit()
        or typed in _BESIDE_NUMBERS
        or (typed == "-" and signed and not entry)
    ):
        return entry + typed
    # Somebody who types digits without Shift meant AZERTY's minus key as its 6.
    return ("6" if entry == "-" else entry) + digit


def read_number(
    text: str, strings: Strings, low: float = -math.inf, high: float = math.inf
) -> tuple[float | None, str]:
    """Return the number that was typed, or None and why it cannot be accepted."""
    typed = plain(text)
    if not _NUMBER.fullmatch(typed):
        return None, strings.need_number if typed else ""
    if _TWO_WAYS.fullmatch(typed):
        ways = {"whole": re.sub("[.,]", "", typed), "decimal": unambiguous(typed)}
        return None, str(substitute(strings.need_plain, ways))
    number = float(typed.replace(",", "."))
    if not low <= number <= high:
        problem = strings.too_low if number < low else strings.too_high
        return None, str(substitute(problem, {"min": low, "max": high}))
    return number, ""


class TypedNumber(NamedTuple):
    """A number that is typed where there is no box to show it, and the time of its last key."""

    text: str = ""
    t_s: float = 0.0

    def goes_on(self, letter: str, t_s: float, may_become: Callable[[str], bool]) -> bool:
        """Whether a digit or sign continues this number. If not, it begins another."""
        if not self.text or letter == "-":
            return False
        if not (letter.isdigit() and self.text[-1].isdigit()):
            return True
        return t_s - self.t_s <= PAUSE_S and may_become(self.text + letter)
