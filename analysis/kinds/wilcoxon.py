"""Wilcoxon's signed-rank test."""

from typing import Annotated, Self

import numpy as np
from pydantic import Field, model_validator

from camstudy.analysis.contract import StandIn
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
from camstudy.analysis.methods.ranks import EXACT_TO, signed_rank
from camstudy.analysis.results import Result
from camstudy.analysis.scores import Floats, Sample
from camstudy.analysis.tables import Row
from camstudy.core.params import mistake


class WilcoxonParams(PairedParams):
    chance: Annotated[float | None, Fraction] = Field(
        None, description="Test each cell against this value, instead of comparing cells."
    )
    continuity: bool = Field(True, description="Correct the normal approximation for continuity.")
    exact: bool = Field(
        True,
        description=f"Use the exact distribution, ties allowed for, for up to {EXACT_TO} non-zero "
        "differences. Otherwise p is from the normal approximation.",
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
        return (
            f"We compared {what}, using {tests} (Wilcoxon, 1945) with "
            f"{self._method()}. {planned(params, single)}"
        )

    def stand_in(self) -> StandIn:
        return StandIn("a signed-rank test", "pairwise" if self.params.chance is None else "ttest")

    def run(self, data: Data) -> Result:
        notes = [RANK_NOTE]
        if self.params.chance is None:
            measures = self.measures(data)
            result = self.compare(data, measures, self._pair, self._finding, self._name(), notes)
        else:
            result = self._against(data, self.params.chance, notes)
        result.title = "Wilcoxon signed-rank tests"
        for table in result.tables:
            table.hidden += ("z",)
        return result

    def _name(self) -> str:
        return f"Wilcoxon signed-rank test ({self._method()})"

    def _method(self) -> str:
        rough = "the normal approximation" + " and a continuity correction" * self.params.continuity
        if not self.params.exact:
            return rough
        return f"exact p-values for up to {EXACT_TO} non-zero differences, or else {rough}"

    def _ranked(self, differences: Floats, size: float) -> Row:
        params = self.params
        return signed_rank(differences, size, params.tail, params.continuity, params.exact)

    def _pair(self, first: Sample, second: Sample) -> Row:
        a, b = (one.present for one in both(first, second))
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


def _median(values: Floats) -> float | None:
    return float(np.median(values)) if len(values) else None
