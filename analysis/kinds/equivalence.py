"""Equivalence tests."""

import math
from typing import Annotated, Any, Self

from pydantic import BeforeValidator, Field, model_validator

from camstudy.analysis.contract import Columns, listed
from camstudy.analysis.data import Data
from camstudy.analysis.display import alpha_text, degrees, interval, measure, number
from camstudy.analysis.figures.estimates import Estimate, estimates_figure
from camstudy.analysis.kinds._common.comparisons import Comparisons, PairedParams, both
from camstudy.analysis.kinds._common.families import corrections, only_test
from camstudy.analysis.kinds._common.parameters import Tails
from camstudy.analysis.methods.means import mean_of, size_of, two_one_sided, welch_difference
from camstudy.analysis.results import Figure, Result, row_name
from camstudy.analysis.scores import Sample
from camstudy.analysis.tables import Row, Table
from camstudy.core.params import mistake


class EquivalenceParams(PairedParams):
    between: Columns = Field((), description="In place of `within`: factors that divide people.")
    bound: Annotated[
        tuple[float, ...], BeforeValidator(listed, json_schema_input_type=float | list[float])
    ] = Field(
        min_length=1,
        max_length=2,
        description="The smallest difference that matters, in the units of `value`; or "
        "`[low, high]` for a − b.",
    )
    tail: Tails = Field(
        "two-sided",
        description="`greater` tests only the lower bound (non-inferiority), `less` the upper.",
    )
    alpha: float = Field(0.05, gt=0, lt=0.5, description="The level of each one-sided test.")

    @property
    def bounds(self) -> tuple[float, float]:
        """The lower and the upper bound."""
        return self.bound[0] * (1 if len(self.bound) == 2 else -1), self.bound[-1]

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if self.bounds[0] >= self.bounds[1]:
            raise mistake("`bound` leaves no range", "Give a number above 0, or [low, high].")
        if self.within and self.between:
            raise mistake("`within` and `between` exclude each other", "Move one to `by`.")
        if not self.within and not self.between and len(self.value) < 2:
            remedy = "Give `within`, `between`, or several value columns."
            raise mistake("there is nothing to compare", remedy)
        return self


class Equivalence(Comparisons):
    """Two one-sided t-tests of whether a difference is smaller than `bound`.

    They are paired, or Welch's with `between`. A significant result means equivalence.
    """

    kind = "equivalence"
    Params = EquivalenceParams
    params: EquivalenceParams

    @property
    def factors(self) -> tuple[str, ...]:
        return self.params.between or self.params.within

    def describe(self) -> str:
        params = self.params
        how = "Welch" if params.between else "paired"
        test = f"two one-sided {how} t-tests (Schuirmann, 1987)"
        test = test if params.tail == "two-sided" else f"a one-sided {how} t-test"
        level = f"Tests were {corrections(params, self.one_pair)}"
        if only_test(params, self.one_pair):
            level = f"The significance level was {alpha_text(params.alpha)}."
        return (
            f"We compared {self.compared()}, using {test} of whether the difference lay "
            f"{self._range()}. {level}"
        )

    def run(self, data: Data) -> Result:
        params, measures = self.params, self.measures(data)
        if params.between and (refusal := self.shared_participants(measures)):
            return Result(statements=[refusal], title="Equivalence tests")
        notes = [
            f"A significant test shows that A − B lies {self._range()}; one that is not shows "
            "neither that nor a difference. Intervals are uncorrected.",
        ]
        if params.tail == "two-sided":
            notes.append("t and p are those of the weaker of the two tests.")
        result = self.compare(data, measures, self._test, self._finding, self._name(), notes)
        result.title = "Equivalence tests"
        for table in result.tables:
            table.tail = ""
            table.headings = {"ci_low": f"{self._confidence()} CI"}
            table.hidden += ("se", "t_lower", "p_lower", "t_upper", "p_upper")
            result.figures[:0] = self._figure(data, table)
        return result

    def _figure(self, data: Data, table: Table) -> list[Figure]:
        keys = [key for key in table.keys if key not in (*table.hidden, "a", "b")]
        groups: dict[str, list[Estimate]] = {}
        for row in (row for row in table.rows if row["difference"] is not None):
            numbers = row["difference"], row["ci_low"], row["ci_high"]
            a, b = row["a"], row["b"]
            if row["effect"] in self.factors:
                a, b = (data.name({row["effect"]: level}) for level in (a, b))
            gap = Estimate(f"{a} − {b}", *numbers)
            groups.setdefault(row_name(row, keys), []).append(gap)
        low, high = self.params.bounds
        sides = {"greater": (low, math.inf), "less": (-math.inf, high)}
        caption = (
            f"Differences, with uncorrected {self._confidence()} confidence intervals. The shaded "
            "range is the one that each is tested to lie in."
        )
        band = sides.get(self.params.tail, (low, high))
        label, values = "Difference", self.params.value
        if len(values) == 1:
            label += f" in {measure(values[0], self.params.summary)}"
        return estimates_figure("differences", caption, groups, label, band=band)

    def _name(self) -> str:
        design = "Welch" if self.params.between else "paired"
        if self.params.tail == "two-sided":
            return f"Two one-sided {design} t-tests"
        return f"One-sided {design} t-test"

    def _range(self) -> str:
        low, high = (f"{bound:g}".replace("-", "−") for bound in self.params.bounds)
        sides = {"greater": f"above {low}", "less": f"below {high}"}
        return sides.get(self.params.tail, f"between {low} and {high}")

    def _confidence(self) -> str:
        return f"{100 - 200 * self.params.alpha:g}%"

    def _test(self, first: Sample, second: Sample) -> Row:
        params = self.params
        first, second = (first, second) if params.between else both(first, second)
        a, b = first.present, second.present
        row: dict[str, Any] = {"n_a": len(a), "n_b": len(b)} if params.between else {"n": len(a)}
        row |= {"mean_a": a.mean() if len(a) else None, "mean_b": b.mean() if len(b) else None}
        if params.between:
            gap = welch_difference(first, second)
        else:
            gap = mean_of(first - second, size_of(a, b) or 1.0)
        return row | two_one_sided(gap, params.bounds, params.tail, params.alpha)

    def _finding(self, row: Row, p: str, a: str, b: str) -> str:
        shown = "was" if row["significant"] else "was not shown to be"
        ends = interval(row["ci_low"], row["ci_high"])
        return (
            f"{a} minus {b} ({number(row['difference'])}, {self._confidence()} CI {ends}) {shown} "
            f"{self._range()}, t({degrees(row['df'])}) = {number(row['t'], 2)}, {p}"
        )
