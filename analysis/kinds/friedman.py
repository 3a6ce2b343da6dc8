"""Friedman's test."""

import numpy as np
from pydantic import Field

from camstudy.analysis.contract import Analysis, Column, Columns, StandIn
from camstudy.analysis.data import Data
from camstudy.analysis.display import alpha_text, joined, measure, number, score_of, term_list
from camstudy.analysis.figures.points import points_figure
from camstudy.analysis.kinds._common.families import Tests, for_each
from camstudy.analysis.kinds._common.parameters import Alpha, ByParams, Summary, Trials
from camstudy.analysis.kinds._common.summaries import scores_of
from camstudy.analysis.methods.ranks import friedman
from camstudy.analysis.results import Result
from camstudy.analysis.tables import Row, Table, keyed


class FriedmanParams(ByParams):
    value: Column = Field(description="The column to analyse.")
    within: Columns = Field(min_length=1, description="The factors whose cells are ranked.")
    trials: Trials = None
    summary: Summary = "mean"
    exact: bool = Field(
        True,
        description="Count every order of the ranks, where the sample is small enough. Otherwise "
        "p is from χ².",
    )
    alpha: Alpha = 0.05


class Friedman(Analysis):
    """Friedman's rank test of the levels of `within`, corrected for ties, with Kendall's W."""

    kind = "friedman"
    Params = FriedmanParams
    params: FriedmanParams

    def describe(self) -> str:
        params = self.params
        exact = " Its p-value was exact if the sample was small enough to enumerate."
        return (
            f"We compared each participant's {score_of([params.value], params.summary)} across "
            f"the levels of {term_list(params.within)}{for_each(params.by)}, using Friedman's test "
            f"(Friedman, 1937) at {alpha_text(params.alpha)}, with no correction."
            f"{exact if params.exact else ''}"
        )

    def stand_in(self) -> StandIn:
        return StandIn("Friedman's test", "anova")

    def run(self, data: Data) -> Result:
        params = self.params
        factors = (*params.by, *params.within)
        scores = scores_of(data, params.value, factors, params.trials, params.summary)
        tests, ranks = Tests(data, alpha=params.alpha), []
        for keys, part in scores.split(params.by):
            complete = part.values[~np.isnan(part.values).any(axis=1)]
            row, mean_ranks = friedman(complete, params.exact)
            tests.add(keys, row, "", data.name(keys))
            for cell, column, rank in zip(part.cells, complete.T, mean_ranks, strict=True):
                median = np.median(column) if len(column) else None
                ranks.append(
                    keyed(keys | cell, {"n": len(column), "median": median, "mean_rank": rank})
                )
        gaps = scores.gaps(data.name)
        notes = ["Whoever lacks a condition is left out of that test."] if gaps else []
        result = tests.result(
            "tests",
            self._wording,
            test="Friedman's test, corrected for ties, in the upper tail",
            notes=notes,
            left_out=gaps,
            headings={"kendall_w": "Kendall's W"},
        )
        result.title = "Friedman's test"
        result.tables.append(Table("ranks", ranks, "Medians and mean ranks", left_out=gaps))
        result.figures = points_figure(
            "scores", data, {measure(params.value, params.summary): scores}, params.by
        )
        return result

    def _wording(self, row: Row, p: str) -> str:
        how = "differed" if row["significant"] else "did not differ significantly"
        return (
            f"the {measure(self.params.value, self.params.summary)} {how} across "
            f"{joined(self.params.within)}, "
            f"χ²({row['df']}, N = {row['n']}) = {number(row['chi2'], 2)}, "
            f"{'exact ' if row.get('exact') else ''}{p}, W = {number(row['kendall_w'], 2)}"
        )
