"""Rounding and wording: how tables and numbers are shown to people."""

import math
from collections.abc import Iterable, Sequence

import numpy as np

PUBLISHED_PREFIX = "published_"


def level_text(value: object) -> str:
    """A level as text. 2 and 2.0 are ``2``; True is ``true``."""
    if isinstance(value, bool | np.bool_):
        return str(value).lower()
    return f"{value:.15g}" if isinstance(value, float | np.floating) else str(value)


def column_text(column: str) -> str:
    """Write a column's name for running text. A two-letter name is treated as initials."""
    text = column.replace("_", " ").strip()
    return text.upper() if len(text) == 2 else text


BLANK = "—"
NAMES_SHOWN = 24
TAILS = {"two-sided": "two-sided", "greater": "one-sided (greater)", "less": "one-sided (less)"}
_HEADINGS = {
    "a": "A", "b": "B", "n": "n", "mean": "M", "sd": "SD", "se": "SE", "median": "Mdn",
    "mean_a": "M (A)", "mean_b": "M (B)", "median_a": "Mdn (A)", "median_b": "Mdn (B)",
    "n_a": "n (A)", "n_b": "n (B)", "difference": "A − B", "t": "t", "df": "df", "dz": "dz",
    "df1": "df1", "df2": "df2", "p": "p", "p_corrected": "p (corrected)", "chi2": "χ²",
    "ci_low": "95% CI", "r": "r", "g": "g", "z": "z", "value": "Measure",
    "n_nonzero": "n (non-zero)", "bf10": "BF10",
}  # fmt: skip


def number(value: float, decimals: int | None = None) -> str:
    """Format a number with two decimals, or more if it is small, and a Unicode minus sign."""
    if decimals is None:
        decimals = decimals_for([value])
    if abs(value) >= 1e9 or decimals > 8:
        return f"{value:.2e}".replace("-", "−")
    # Round halves away from zero, as papers do, whatever their last binary digit.
    text = f"{value * (1 + 1e-12):.{decimals}f}"
    return text.replace("-", "−" if float(text) else "")


def decimals_for(values: Iterable[float]) -> int:
    """Two decimals, or as many as give the largest of the values two significant digits."""
    largest = max((abs(value) for value in values), default=0.0)
    return max(2, 1 - math.floor(math.log10(largest))) if largest > 1e-14 else 2


def p_text(p: float, alpha: float = 0.05) -> str:
    """A p-value in APA style, with a further digit where rounding would carry it up to alpha."""
    if p < 0.001:
        return "< .001"
    if p > 0.999:
        return "> .999"
    digits = next((n for n in (3, 4, 5) if (round(p, n) < alpha) == (p < alpha)), 6)
    return f"{p:.{digits}f}".lstrip("0")


def p_phrase(p: float, alpha: float = 0.05) -> str:
    """Format a p-value for a sentence, as in ``p = .012`` or ``p < .001``."""
    text = p_text(p, alpha)
    return f"p {text}" if text[0] in "<>" else f"p = {text}"


def factor_text(factor: float) -> str:
    """Format a Bayes factor with three significant digits."""
    return f"{factor:#.3g}".rstrip(".")


def degrees(df: float) -> str:
    """Format degrees of freedom as a whole number, or with two decimals."""
    return str(round(df)) if abs(df - round(df)) < 1e-9 else f"{df:.2f}"


def mean_and_sd(mean: float, sd: float | None) -> str:
    """Format a mean and SD with the same decimals, as in ``M = 0.95, SD = 0.11``."""
    decimals = decimals_for([mean, sd or 0.0])
    text = f"M = {number(mean, decimals)}"
    return text if sd is None else f"{text}, SD = {number(sd, decimals)}"


def interval(low: float, high: float, decimals: int | None = None) -> str:
    """Format an interval, as in ``[0.12, 0.34]``."""
    decimals = decimals_for([low, high]) if decimals is None else decimals
    return f"[{number(low, decimals)}, {number(high, decimals)}]"


def joined(words: Sequence[str], limit: int = NAMES_SHOWN, mark: str = ", ") -> str:
    """Join names as ``a, b and c``. A long list is cut short and says how many are omitted."""
    if len(words) > limit:
        return f"{mark.join(words[:limit])} and {len(words) - limit} more"
    if mark != ", ":
        return mark.join(words)
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def counted(n: int, noun: str) -> str:
    """Write a count with its noun, as in ``1 test`` or ``3 tests``."""
    return f"{n} {noun}{'' if n == 1 else 's'}"


def heading(column: str) -> str:
    """A column's name for people: ``rt_s`` is ``Rt (s)``."""
    stem, _, unit = column.rpartition("_")
    if stem and unit in ("s", "ms", "m", "cm", "mm", "deg", "hz"):
        return f"{heading(stem)} ({'Hz' if unit == 'hz' else unit})"
    text = "response time" if column == "rt" else column_text(column)
    return text[:1].upper() + text[1:]


def term(column: str) -> str:
    """A column's name in running text: ``size_mm`` is ``size (mm)``."""
    if column == "d_prime":
        return "d′"
    text = heading(column)
    return column[:1] + text[1:] if len(text) > 2 else column


def term_list(columns: Iterable[str]) -> str:
    """Several columns' names in running text."""
    return joined([term(column) for column in columns])


def outcome(column: str) -> str:
    """Name what a model of single trials predicts, for use in a sentence."""
    known = {"correct": "correct answers", "chose_first": "choices of the first presentation"}
    return known.get(column, term(column))


def alpha_text(alpha: float) -> str:
    """A significance level in APA style: ``α = .05``."""
    return f"α = {f'{alpha:g}'.removeprefix('0')}"


def measure(column: str, how: str = "mean") -> str:
    """Name a participant's mean, median or sum of this column, for use in a sentence."""
    known = {"correct": "proportion correct", "chose_first": "share of choices for the first"}
    counts = {"correct": "number correct", "chose_first": "number of choices for the first"}
    text = term(column)
    return counts.get(column, f"total {text}") if how == "sum" else known.get(column, text)


def score_of(values: Sequence[str], how: str) -> str:
    """A participant's score in running text: ``median response time (s)``."""
    plain = how == "sum" or (how == "mean" and list(values) == ["correct"])
    return ("" if plain else f"{how} ") + joined([measure(value, how) for value in values])


def sentence(context: str, text: str) -> str:
    """Write ``For context: text.``, or ``Text.`` with no context. Names keep their case."""
    whole = f"For {context}: {text}" if context else text
    return f"{whole[:1].upper()}{whole[1:]}."
