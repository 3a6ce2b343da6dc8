"""Gathers tests into corrected families, and words what they found."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from camstudy.analysis.data import Data
from camstudy.analysis.display import (
    TAILS,
    alpha_text,
    counted,
    degrees,
    factor_text,
    interval,
    number,
    p_phrase,
    sentence,
    term_list,
)
from camstudy.analysis.kinds._common.parameters import Correction, FamilyParams
from camstudy.analysis.kinds._common.summaries import MOST_SENTENCES, gathered
from camstudy.analysis.methods.effects import with_effect_interval
from camstudy.analysis.methods.means import UNANIMOUS
from camstudy.analysis.results import Result
from camstudy.analysis.scores import Keys
from camstudy.analysis.tables import Row, Table, keyed

ONE_FAMILY = "all tests"
RANK_NOTE = "Zero differences are dropped. V sums the positive ranks; r is rank-biserial."
Wording = Callable[[Row, str], str]
"""Words a finding, given its row and its p-value as a phrase."""


@dataclass(frozen=True)
class _Test:
    keys: Keys
    numbers: Row
    family: str
    context: str
    subject: str


class Tests:
    """Collects the rows of one table of tests, and corrects their p-values by family."""

    def __init__(self, data: Data, correction: Correction = "none", alpha: float = 0.05) -> None:
        self.data = data
        self.correction = correction
        self.alpha = alpha
        self._tests: list[_Test] = []

    def add(self, keys: Keys, numbers: Row, family: str, context: str, subject: str = "") -> None:
        """Add one test. ``numbers`` must hold ``p`` and ``note``, with any text columns first.

        ``context`` goes before the finding's sentence, and ``subject`` names what was compared.
        """
        numbers = numbers if self.data.quick else with_effect_interval(numbers)
        self._tests.append(_Test(keys, numbers, family or ONE_FAMILY, context, subject))

    def result(self, name: str, wording: Wording | None, **described: Any) -> Result:
        """The table, a sentence for each finding, and a statement for each missing test."""
        if not self._tests:
            return Result()
        rows = self._corrected()
        table = Table(
            name,
            [keyed(test.keys, row) for test, row in zip(self._tests, rows, strict=True)],
            correction=self.correction,
            alpha=self.alpha,
            **described,
        )
        reasons: dict[str, list[str]] = {}
        for test in self._tests:
            if test.numbers["p"] is None:
                reasons.setdefault(f"no test, since {test.numbers['note']}", []).append(
                    _named(test)
                )
        sentences = (
            self._sentences(rows, wording, table.tail) if wording and not self.data.quick else []
        )
        return Result([table], sentences, gathered(reasons))

    def _corrected(self) -> list[Row]:
        members: dict[str, list[int]] = {}
        for i, test in enumerate(self._tests):
            name = test.family
            if self.correction == "none":
                name = _named(test) or ONE_FAMILY
                name = f"{name} (row {i + 1})" if name in members else name
            members.setdefault(name, []).append(i)
        rows = [dict(test.numbers) for test in self._tests]
        for name, indices in members.items():
            # An effect too uniform to test was still looked for, so it must not ease the others.
            counted_p = [1.0 if rows[i].pop(UNANIMOUS, False) else rows[i]["p"] for i in indices]
            size = sum(p is not None for p in counted_p)
            for i, adjusted in zip(indices, corrected(counted_p, self.correction), strict=True):
                own, note = rows[i].pop("p"), rows[i].pop("note")
                p = None if own is None else adjusted
                rows[i] |= {"p": own, "p_corrected": p}
                rows[i]["significant"] = None if p is None else bool(p < self.alpha)
                rows[i] |= {"family": name, "family_size": size, "note": note}
        return rows

    def _sentences(self, rows: list[Row], wording: Wording, tail: str) -> list[str]:
        made = [(t, row) for t, row in zip(self._tests, rows, strict=True) if row["p"] is not None]
        if len(made) <= 1.5 * MOST_SENTENCES:
            return [sentence(t.context, wording(row, self._p(row, tail))) for t, row in made]
        plain = self.correction == "none"
        groups = [(ONE_FAMILY if plain else row["family"], row["significant"]) for _, row in made]
        found = Counter(name for name, significant in groups if significant)
        how = "without correction" if plain else f"after {self.correction.capitalize()} correction"
        return [
            sentence(
                "" if name == ONE_FAMILY else name,
                f"{found[name]} of {counted(size, 'test')} reached significance {how}",
            )
            for name, size in Counter(name for name, _ in groups).items()
        ]

    def _p(self, row: Row, tail: str) -> str:
        remarks = ["one-sided"] if tail in ("greater", "less") else []
        if row["family_size"] > 1:
            remarks.append(
                f"{self.correction.capitalize()}-corrected for {row['family_size']} tests"
            )
        text = p_phrase(row["p_corrected"], self.alpha)
        return f"{text} ({', '.join(remarks)})" if remarks else text


def _named(test: _Test) -> str:
    return ", ".join(filter(None, [test.context, test.subject]))


def family_name(params: FamilyParams, cell: Keys, value: str = "", effect: str = "") -> str:
    """Name the family that a test of this cell and value column is corrected within."""
    by = [f"{column} = {cell[column]}" for column in params.by if "by" in params.families]
    if params.families == "all":
        return ONE_FAMILY
    return ", ".join(filter(None, [*by, value * ("value" in params.families), effect]))


def relation(row: Row, difference: float, tail: str, words: tuple[str, str]) -> str:
    """Choose the first word if significantly higher, the second if lower, or else say neither."""
    if row["significant"]:
        return words[bool(difference < 0) if tail == "two-sided" else tail == "less"]
    if tail == "two-sided":
        return "not significantly different from"
    return f"not significantly {words[tail == 'less']}"


def effect_text(row: Row, effect: str) -> str:
    """Format an effect size with its interval, if it has one: ``1.22, 95% CI [0.45, 1.96]``."""
    text, low = number(row[effect], 2), row.get(f"{effect}_ci_low")
    return text if low is None else f"{text}, 95% CI {interval(low, row[f'{effect}_ci_high'], 2)}"


def t_phrase(row: Row, p: str, effect: str = "dz") -> str:
    """Format a t-test, as in ``t(11) = 4.21, p = .002, dz = 1.22, 95% CI [0.45, 1.96]``."""
    text = f"t({degrees(row['df'])}) = {number(row['t'], 2)}, {p}"
    bayes = f", BF10 = {factor_text(row['bf10'])}" if "bf10" in row else ""
    return f"{text}, {effect} = {effect_text(row, effect)}{bayes}"


def rank_phrase(row: Row, p: str) -> str:
    """Format a signed-rank test, as in ``V = 66, p = .002, r = 0.69``."""
    return f"V = {degrees(row['v'])}, {p}, r = {effect_text(row, 'r')}"


def for_each(columns: tuple[str, ...]) -> str:
    """Write a phrase such as `` for each scene``, which is empty without columns."""
    if columns[-2:] == ("first", "second"):
        columns = (*columns[:-2], "ordered pair")
    several = "combination of " * (len(columns) > 1)
    return f" for each {several}{term_list(columns)}" if columns else ""


def at_each(columns: tuple[str, ...]) -> str:
    """Write a phrase such as `` at each level of size``, which is empty without columns."""
    what = "combination" if len(columns) > 1 else "level"
    return f" at each {what} of {term_list(columns)}" if columns else ""


def only_test(params: FamilyParams, single: bool) -> bool:
    """Whether there is one test in all. ``single`` is as in ``planned``."""
    return not params.by and not _several_values(params) and (single or not params.divided)


def _several_values(params: FamilyParams) -> bool:
    """Whether several value columns are each tested. With no factor, they are compared."""
    value = getattr(params, "value", ())
    factors = any(getattr(params, name, None) for name in ("within", "between", "first"))
    return isinstance(value, tuple) and len(value) > 1 and factors


def planned(params: FamilyParams, single: bool = False) -> str:
    """Write the sentences on the tail, correction and families that end a test's description.

    ``single`` says that each measure gets one test at each level of ``by``, where the parameters
    do not show it.
    """
    text = f"Tests were {TAILS[params.tail]}, {corrections(params, single)}"
    if only_test(params, single):
        text = f"The test was {TAILS[params.tail]}, at {alpha_text(params.alpha)}."
    if scale := getattr(params, "bayes", False) and getattr(params, "prior_scale", None):
        text += (
            f" We also computed JZS Bayes factors, with a Cauchy prior of scale {scale:.3g} "
            "(Rouder et al., 2009)."
        )
    return text


def corrections(params: FamilyParams, single: bool = False) -> str:
    """Describe alpha, the correction and its families, to end a sentence."""
    pooled = (params.by and "by" not in params.families) or (
        _several_values(params) and "value" not in params.families
    )
    if single and not pooled:
        return f"at {alpha_text(params.alpha)}. Each was a family of one, so none was corrected."
    text = f"at {alpha_text(params.alpha)}, {corrected_by(params.correction)}"
    if params.correction == "none":
        return f"{text}."
    apart = params.by if "by" in params.families else ()
    if "value" in params.families:
        apart += ("measure",)
    return f"{text} in one family{for_each(apart)}."


def corrected_by(correction: Correction) -> str:
    """Name a correction, as in ``with Bonferroni correction``."""
    names = {"bonferroni": "Bonferroni correction", "holm": "Holm's correction (Holm, 1979)"}
    return f"with {names.get(correction, 'no correction')}"


def corrected(p_values: Sequence[float | None], method: Correction) -> list[float | None]:
    """Adjusted p-values. As in R, a None is no part of the family; statsmodels would count it."""
    made = [p for p in p_values if p is not None]
    if method == "bonferroni":
        made = [min(1.0, p * len(made)) for p in made]
    elif method == "holm":
        made = _holm(made)
    adjusted = iter(made)
    return [None if p is None else next(adjusted) for p in p_values]


def _holm(p_values: list[float]) -> list[float]:
    """statsmodels' Holm runs the garbage collector on every call, which would swamp ``power``."""
    adjusted, highest = list(p_values), 0.0
    for rank, (p, i) in enumerate(sorted((p, i) for i, p in enumerate(p_values))):
        adjusted[i] = highest = max(highest, min(1.0, p * (len(p_values) - rank)))
    return adjusted
