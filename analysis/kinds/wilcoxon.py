"""Wilcoxon's signed-rank test."""

from typing import Annotated, Self

import numpy as np
from pydantic import Field, model_validator

from camstudy.analysis.data import Data
from camstudy.analysis.display import number, score_of
from camstudy.analysis.figures.points import points_figure
from camstudy.analysis.kinds._common.comparisons import Comparisons, PairedParams, both
from camstudy.analysis.kinds._common.families import (
    RANK_NOTE,
    Tests,
    family_name,
    for_each,
    only_test,
    planned,
    rank_phrase,
    relation,
)
from camstudy.analysis.kinds._common.parameters import Fraction
from camstudy.analysis.kinds._common.summaries import axis_labels, gaps_in, place
from camstudy.analysis.methods.means import size_of
from camstudy.analysis.methods.ranks import signed_rank
from camstudy.analysis.results import Result
from camstudy.analysis.scores import Floats
from camstudy.analysis.tables import Row
from camstudy.core.params import mistake

_ENOUGH_DIFFERENCES = 16


class WilcoxonParams(PairedParams):
    chance: Annotated[float | None, Fraction] = Field(
        None, description="Test each cell against this value, instead of comparing cells."
    )
    continuity: bool = Field(True, description="Apply the continuity correction, as R does.")
    exact: bool = Field(
        False, description="Use the exact distribution, ties allowed for, not the normal one."
    )

    @model_validator(mode="after")
    def _has_conditions(self) -> Self:
        if self.chance is None and not self.within and len(self.value) < 2:
            remedy = "Give `within`, several value columns, or `chance`."
            raise mistake("there is nothing to compare", remedy)
        if self.chance is not None and self.contrasts:
            raise mistake("`chance` and `contrasts` exclude each other", "Keep one.")
        return self


class Wilcoxon(Comparisons):
    """Wilcoxon signed-rank tests between the levels of `within`, or against `chance`.

    Zero differences are dropped and ties get mid-ranks.
    """

    kind = "wilcoxon"
    Params = WilcoxonParams
    params: WilcoxonParams

    def describe(self) -> str:
        params = self.params
        what = self.compared()
        if params.chance is not None:
            what = f"each participant's {score_of(params.value, params.summary)}"
            what += f" with {params.chance:.4g}{for_each((*params.by, *params.within))}"
        single = params.chance is None and self.one_pair
        tests = "a signed-rank test" if only_test(params, single) else "signed-rank tests"
        how = "the normal approximation" + " and a continuity correction" * params.continuity
        return (
            f"We compared {what}, using {tests} (Wilcoxon, 1945) with "
            f"{'exact p-values' if params.exact else how}. {planned(params, single)}"
        )

    def run(self, data: Data) -> Result:
        notes = [RANK_NOTE]
        if self.params.chance is None:
            measures = self.measures(data)
            result = self.compare(data, measures, self._pair, self._finding, self._name(), notes)
        else:
            result = self._against(data, self.params.chance, notes)
        result.title = "Wilcoxon signed-rank tests"
        for table in result.tables:
            table.hidden += ("z", "p_exact")
            result.warnings += _too_small(table.rows)
        return result

    def _name(self) -> str:
        how = "normal approximation" + " with continuity correction" * self.params.continuity
        return f"Wilcoxon signed-rank test ({'exact' if self.params.exact else how})"

    def _ranked(self, differences: Floats, size: float) -> Row:
        params = self.params
        row = signed_rank(differences, size, params.tail, params.continuity, params.exact)
        if not params.exact and row["p"] is not None and row["n_nonzero"] < _ENOUGH_DIFFERENCES:
            row["p_exact"] = signed_rank(differences, size, params.tail, False, exact=True)["p"]
        return row

    def _pair(self, first: Floats, second: Floats) -> Row:
        a, b = both(first, second)
        row = {"n": len(a), "median_a": _median(a), "median_b": _median(b)}
        return row | self._ranked(a - b, size_of(a, b))

    def _finding(self, row: Row, p: str, a: str, b: str) -> str:
        how = relation(row, row["r"], self.params.tail, ("higher than", "lower than"))
        x, y = number(row["median_a"]), number(row["median_b"])
        return f"{a} (Mdn = {x}) was {how} {b} (Mdn = {y}), {rank_phrase(row, p)}"

    def _against(self, data: Data, chance: float, notes: list[str]) -> Result:
        params, measures = self.params, self.measures(data)
        tests = Tests(data, params.correction, params.alpha)
        for value, scores in measures.items():
            for i, cell in enumerate(scores.cells):
                x = scores.of(i)
                row = {"value": value, "n": len(x), "median": _median(x), "chance": chance}
                row |= self._ranked(x - chance, size_of(x))
                tests.add(
                    cell,
                    row,
                    family_name(params, cell, value),
                    place(data, cell, value, params.summary),
                )

        def wording(row: Row, p: str) -> str:
            how = relation(row, row["r"], params.tail, ("above", "below"))
            median = number(row["median"])
            return f"scores (Mdn = {median}) were {how} {number(chance)}, {rank_phrase(row, p)}"

        result = tests.result(
            "tests",
            wording,
            test=f"{self._name()} against {chance:.4g}",
            tail=params.tail,
            notes=notes,
            left_out=gaps_in(data, measures.values()),
            hidden=("chance",),
        )
        result.figures = points_figure("scores", data, axis_labels(measures), reference=chance)
        return result


def _too_small(rows: list[Row]) -> list[str]:
    """Warn where the normal approximation rests on few differences."""
    small = [row for row in rows if row.get("p_exact") is not None]
    if not small:
        return []
    row = min(small, key=lambda row: float(row["p"]))
    exact, rough = (f"{row[x]:.2g}".lstrip("0") for x in ("p_exact", "p"))
    which = f"in {len(small)} of {len(rows)} tests " * (len(rows) > 1)
    return [
        f"The sample is too small for the normal approximation: {which}fewer than "
        f"{_ENOUGH_DIFFERENCES} differences are not zero. Use `exact`, which gives p = {exact} in "
        f"place of {rough}{' for the smallest, before correction' * (len(rows) > 1)}."
    ]


def _median(values: Floats) -> float | None:
    return float(np.median(values)) if len(values) else None
