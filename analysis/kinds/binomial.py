"""The exact binomial test."""

from typing import Annotated

import numpy as np
from pydantic import Field

from camstudy.analysis.contract import Analysis, Column, StandIn
from camstudy.analysis.data import Data
from camstudy.analysis.display import TAILS, alpha_text, measure, number, outcome
from camstudy.analysis.figures.estimates import Estimate, estimates_figure
from camstudy.analysis.kinds._common.families import (
    Tests,
    corrections,
    family_name,
    for_each,
    relation,
)
from camstudy.analysis.kinds._common.parameters import CellParams, FamilyParams, Fraction, Trials
from camstudy.analysis.results import Result
from camstudy.analysis.tables import Row


class BinomialParams(CellParams, FamilyParams):
    value: Column = Field("correct", description="1 for a success and 0 for a failure.")
    trials: Trials = None
    chance: Annotated[float, Field(gt=0, lt=1), Fraction] = Field(
        0.5, description="The probability of success by chance, such as 0.5 or `1/3`."
    )
    pool: bool = Field(
        False,
        description="Add up everybody's trials. This assumes that participants do not differ.",
    )


class Binomial(Analysis):
    """Exact binomial tests against chance, with Clopper-Pearson intervals.

    Where everybody gives one answer in a cell, it tests the number of participants who succeeded.
    Where they give several, it tests each participant.
    """

    kind = "binomial"
    Params = BinomialParams
    params: BinomialParams

    def describe(self) -> str:
        params = self.params
        unit = "across participants if each answered once, and otherwise for each participant"
        unit = "pooling all trials" if params.pool else unit
        how = f"Tests were {TAILS[params.tail]}, {corrections(params)}"
        if not params.factors and params.pool:
            how = f"The test was {TAILS[params.tail]}, at {alpha_text(params.alpha)}."
        elif not params.factors and params.correction != "none":
            how = f"{how.removesuffix(' in one family.')} if there was more than one."
        return (
            f"We compared the share of {outcome(params.value)} with {params.chance:.4g} in exact "
            f"binomial tests{for_each(params.factors)}, {unit}, with exact intervals "
            f"(Clopper & Pearson, 1934). {how}"
        )

    def stand_in(self) -> StandIn:
        return StandIn("a binomial test", "ttest")

    def run(self, data: Data) -> Result:
        params = self.params
        counts, trials = data.counts(params.value, params.trials)
        won, tried = (data.scores(x, params.factors, trials, "sum") for x in (counts, trials))
        repeated = bool((tried.values > 1).any())
        each = repeated and not params.pool
        tests = Tests(data, params.correction, params.alpha)
        estimates = []
        for i, cell in enumerate(won.cells):
            rows = np.flatnonzero(~np.isnan(tried.values[:, i]))
            units = {won.participants[r]: [r] for r in rows} if each else {"all": list(rows)}
            for who, members in units.items():
                k, n = (int(scores.values[members, i].sum()) for scores in (won, tried))
                row: Row = {"participant": who} | self._test(k, n)
                name = ", ".join(filter(None, [data.name(cell), f"participant {who}" * each]))
                tests.add(cell, row, family_name(params, cell, params.value), name)
                if n:
                    estimates.append(Estimate(name, k / n, row["ci_low"], row["ci_high"]))
        notes = ["Intervals are Clopper-Pearson, two-sided and uncorrected."]
        if not repeated:
            notes.append("Each trial is one participant's answer.")
        result = tests.result(
            "tests",
            self._wording,
            test=f"Exact binomial test against {params.chance:.4g}",
            tail=params.tail,
            notes=notes,
            left_out=tried.gaps(data.name),
            hidden=("chance",) if each else ("chance", "participant"),
        )
        result.title = "Binomial tests"
        if repeated and params.pool:
            result.statements.append(
                "Trials are pooled as if independent. If participants differ, p is too small."
            )
        caption = "Proportions with exact 95% intervals. The dashed line is chance."
        label = measure(params.value).capitalize()
        result.figures = estimates_figure(
            "proportions", caption, {"": estimates}, label, params.chance
        )
        return result

    def _test(self, successes: int, trials: int) -> Row:
        from scipy.stats import binomtest
        from statsmodels.stats.proportion import proportion_confint

        row: Row = {"successes": successes, "trials": trials, "chance": self.params.chance}
        row |= dict.fromkeys(("proportion", "ci_low", "ci_high", "p", "note"))
        if not trials:
            return row | {"note": "no participant has the data"}
        low, high = proportion_confint(successes, trials, method="beta")
        return row | {
            "proportion": successes / trials,
            "ci_low": low,
            "ci_high": high,
            "p": binomtest(successes, trials, self.params.chance, self.params.tail).pvalue,
        }

    def _wording(self, row: Row, p: str) -> str:
        chance = self.params.chance
        how = relation(row, row["proportion"] - chance, self.params.tail, ("above", "below"))
        share = f"{row['successes']} of {row['trials']} ({number(100 * row['proportion'], 1)}%)"
        return f"{share} was {how} chance ({number(100 * chance, 1)}%), exact binomial {p}"
