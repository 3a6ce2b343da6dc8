"""Rounding and wording: how tables and numbers are shown to people."""

import math
from collections.abc import Callable, Iterable, Sequence
from typing import Any

from camstudy.analysis.data import column_text
from camstudy.analysis.published import PREFIX
from camstudy.analysis.results import LeftOut, Row, Shown, Table

BLANK = "—"
NAMES_SHOWN = 24
TAILS = {"two-sided": "two-sided", "greater": "one-sided (greater)", "less": "one-sided (less)"}
_HEADINGS = {
    "a": "A", "b": "B", "n": "n", "mean": "M", "sd": "SD", "se": "SE", "median": "Mdn",
    "mean_a": "M (A)", "mean_b": "M (B)", "median_a": "Mdn (A)", "median_b": "Mdn (B)",
    "n_a": "n (A)", "n_b": "n (B)", "difference": "A − B", "t": "t", "df": "df", "dz": "dz",
    "df1": "df1", "df2": "df2", "p": "p", "p_corrected": "p (corrected)", "chi2": "χ²",
    "ci_low": "95% CI", "r": "r", "g": "g", "z": "z", "value": "Measure",
    "n_nonzero": "n (non-zero)",
}  # fmt: skip
_DECIMALS = {"partial_eta_squared": 3} | dict.fromkeys(
    ("t", "f", "z", "chi2", "statistic", "dz", "g", "r", "alpha", "kendall_w"), 2
)
_NOT_SHOWN = ("family", "family_size", "significant", "note")


def number(value: float, decimals: int | None = None) -> str:
    """A number with two decimals, or more if it is small. The minus is a real one."""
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
    """``p = .012`` or ``p < .001``."""
    text = p_text(p, alpha)
    return f"p {text}" if text[0] in "<>" else f"p = {text}"


def degrees(df: float) -> str:
    """Degrees of freedom: whole, or with two decimals."""
    return str(round(df)) if abs(df - round(df)) < 1e-9 else f"{df:.2f}"


def mean_and_sd(mean: float, sd: float | None) -> str:
    """``M = 0.95, SD = 0.11``, with the same decimals."""
    decimals = decimals_for([mean, sd or 0.0])
    text = f"M = {number(mean, decimals)}"
    return text if sd is None else f"{text}, SD = {number(sd, decimals)}"


def interval(low: float, high: float, decimals: int | None = None) -> str:
    """``[0.12, 0.34]``."""
    decimals = decimals_for([low, high]) if decimals is None else decimals
    return f"[{number(low, decimals)}, {number(high, decimals)}]"


def joined(words: Sequence[str], limit: int = NAMES_SHOWN, mark: str = ", ") -> str:
    """``a, b and c``; a long list is cut short, and says by how many."""
    if len(words) > limit:
        return f"{mark.join(words[:limit])} and {len(words) - limit} more"
    if mark != ", ":
        return mark.join(words)
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def counted(n: int, noun: str) -> str:
    """``1 test`` or ``3 tests``."""
    return f"{n} {noun}{'' if n == 1 else 's'}"


def heading(column: str) -> str:
    """A column's name for people: ``rt_s`` is ``Rt (s)``."""
    stem, _, unit = column.rpartition("_")
    if stem and unit in ("s", "ms", "m", "cm", "mm", "deg", "hz"):
        return f"{heading(stem)} ({'Hz' if unit == 'hz' else unit})"
    text = "response time" if column == "rt" else column_text(column)
    return text[:1].upper() + text[1:]


def measure(column: str) -> str:
    """What a participant's mean of a column is, in running text."""
    known = {"correct": "proportion correct", "chose_first": "share of choices for the first"}
    text = heading(column)
    return known.get(column, column[:1] + text[1:] if len(text) > 2 else column)


def score_of(values: Sequence[str], how: str) -> str:
    """A participant's score in running text: ``median response time (s)``."""
    plain = how == "mean" and list(values) == ["correct"]
    return ("" if plain else f"{how} ") + joined([measure(value) for value in values])


def sentence(context: str, text: str) -> str:
    """``Context: text.``, with a capital."""
    whole = f"{context}: {text}" if context else text
    return f"{whole[:1].upper()}{whole[1:]}."


def shown(table: Table) -> Shown:
    """A table rounded and labelled. Each ``x_low`` and ``x_high`` become one interval."""
    if table.across in table.keys:
        return _grid(table)
    columns, keys = table.columns, table.keys
    plain = table.correction == "none" or set(table.family_sizes().values()) <= {0, 1}
    repeated = plain and all(row.get("p") == row.get("p_corrected") for row in table.rows)
    names = [
        name
        for name in columns
        if name in keys
        or not (
            name in (*_NOT_SHOWN, *table.hidden)
            or (name.endswith("_high") and f"{name[:-5]}_low" in columns)
            or (name == "p_corrected" and repeated)
        )
    ]
    names = [name for name in names if name not in keys or name not in table.hidden]
    writers = [_writer(table, name) for name in names]
    return Shown(
        [_heading(table, name) for name in names],
        [[write(row) for write in writers] for row in table.rows],
        [name not in keys for name in names],
    )


def _heading(table: Table, name: str) -> str:
    if name in table.headings:
        return table.headings[name]
    if name.startswith(PREFIX):
        return f"Published {_heading(table, name.removeprefix(PREFIX))}"
    if name.endswith("_ci_low"):
        return _HEADINGS["ci_low"]
    return _HEADINGS.get(name) or heading(name)


def _writer(table: Table, name: str) -> Callable[[Row], str]:
    high = f"{name[:-4]}_high" if name.endswith("_low") else ""
    decimals = decimals_for(row[name] for row in table.rows if isinstance(row[name], float))
    bare = name.removeprefix(PREFIX)

    def write(row: Row) -> str:
        value: Any = row[name]
        if value is None or row.get(high, 0) is None:
            return BLANK
        if isinstance(value, str):
            return table.labels.get(name, {}).get(value, value)
        if isinstance(value, bool):
            return "yes" if value else "no"
        if bare == "p" or bare.startswith("p_") or bare.endswith("_p"):
            marked = name in ("p", "p_corrected") and value < table.alpha
            return p_text(value, table.alpha) + ("*" if marked else "")
        if isinstance(value, int) or bare in ("df", "df1", "df2", "n"):
            return degrees(value).replace("-", "−")
        if bare in _DECIMALS:
            return number(value, _DECIMALS[bare])
        # A table of several measures holds several units, so each number finds its own digits.
        own = max(2, decimals_for([value])) if "value" in table.keys and abs(value) < 0.01 else None
        if high in row:
            return interval(value, row[high], None if own else decimals)
        return number(value, own or decimals)

    return write


def _grid(table: Table) -> Shown:
    across = str(table.across)
    down = [key for key in table.keys if key != across and key not in table.hidden]
    seen = dict.fromkeys(row[across] for row in table.rows)
    tops = [*(level for level in table.labels.get(across, {}) if level in seen), *seen]
    tops = list(dict.fromkeys(tops))
    sources = {"This study": ""}
    if f"{PREFIX}mean" in table.columns:
        sources["Published"] = PREFIX
    label = {key: _writer(table, key) for key in (*down, across)}
    lines: dict[tuple[str, ...], dict[str, Row]] = {}
    for row in table.rows:
        lines.setdefault(tuple(row[key] for key in down), {})[row[across]] = row
    decimals = decimals_for(row["mean"] for row in table.rows if row["mean"] is not None)
    rows = [
        [
            *(label[key](next(iter(cells.values()))) for key in down),
            *([source] if len(sources) > 1 else []),
            *(_grid_cell(cells.get(top, {}), prefix, decimals) for top in tops),
        ]
        for cells in lines.values()
        for source, prefix in sources.items()
        if not prefix or any(row[f"{prefix}mean"] is not None for row in cells.values())
    ]
    left = [_heading(table, key) for key in down] + (["Source"] if len(sources) > 1 else [])
    top = [label[across]({across: level}) for level in tops]
    if across != "value":
        top = [f"{_heading(table, across)}: {text}" for text in top]
    return Shown([*left, *top], rows, [False] * len(left) + [True] * len(top))


def _grid_cell(row: Row, prefix: str, decimals: int) -> str:
    mean, sd = (
        value if value is None or isinstance(value, str) else number(value, decimals)
        for value in (row.get(f"{prefix}mean"), row.get(f"{prefix}sd"))
    )
    return BLANK if mean is None else mean if sd is None else f"{mean} ({sd})"


def footnote(table: Table) -> list[str]:
    """The sentences under a table."""
    lines = ["Simulated data."] if table.simulated else []
    if table.test:
        lines.append(f"{table.test}, {TAILS[table.tail]}." if table.tail else f"{table.test}.")
    if sizes := table.family_sizes():
        lines.append(_families(table, sizes))
    if any(row.get("p") is not None and row["p"] < table.alpha for row in table.rows):
        lines.append(f"* p < {f'{table.alpha:g}'.lstrip('0')}.")
    if table.across in table.keys:
        sizes_seen = sorted({row["n"] for row in table.rows if row.get("n")})
        span = " to ".join(map(str, dict.fromkeys(sizes_seen[:1] + sizes_seen[-1:])))
        lines.append(f"Cells are M (SD), n = {span}." if span else "Cells are M (SD).")
    return [*lines, *table.notes, left_out_text(table.left_out)]


def _families(table: Table, sizes: dict[str, int]) -> str:
    if table.correction in ("", "none"):
        return "No correction for multiple tests: each test is a family of one."
    if set(sizes.values()) == {1} and len(sizes) == len(table.rows):
        return "Each test is a family of one, so none is corrected."
    method = f"{table.correction.capitalize()} correction"
    each = [f"{name} ({counted(size, 'test')})" for name, size in sizes.items()]
    if len(each) > NAMES_SHOWN:
        each[NAMES_SHOWN:] = ["and so on"]
    within = "one family" if len(each) == 1 else f"each of {len(sizes)} families"
    held = sum(sizes.values()) - sum(row.get("p") is not None for row in table.rows)
    gone = len(table.rows) - sum(sizes.values())
    note = ""
    if held > 0:
        note += " A row with no test still counts if everybody shows the same effect."
    if gone > 0:
        note += (
            f" {'Other rows' if held > 0 else 'Rows'} with no test do not count towards a family."
        )
    return f"{method} within {within}: {'; '.join(each)}.{note}"


def left_out_text(left_out: Sequence[LeftOut]) -> str:
    """Who was left out, gathered by reason."""
    reasons: dict[str, list[str]] = {}
    for one in left_out:
        name = (
            one.participant
            if one.rows is None
            else f"{one.participant} ({counted(one.rows, 'row')})"
        )
        reasons.setdefault(one.reason, []).append(name)
    parts = [f"{joined(names)}, {reason.rstrip('.')}" for reason, names in reasons.items()]
    if len(parts) > NAMES_SHOWN:
        parts[NAMES_SHOWN:] = [f"and {len(parts) - NAMES_SHOWN} more such cases"]
    return f"Left out: {'; '.join(parts)}." if parts else "Nobody was left out."
