"""Paired t-tests."""

from typing import Self

from pydantic import model_validator

from camstudy.analysis.data import Data
from camstudy.analysis.display import mean_and_sd
from camstudy.analysis.kinds._common.bayes import BayesParams
from camstudy.analysis.kinds._common.comparisons import Comparisons, PairedParams, both
from camstudy.analysis.kinds._common.families import planned, relation, t_phrase
from camstudy.analysis.kinds._common.parameters import Sd
from camstudy.analysis.kinds._common.summaries import sd_note
from camstudy.analysis.methods.means import one_sample_t, size_of, spread_of
from camstudy.analysis.results import Result
from camstudy.analysis.scores import Sample
from camstudy.analysis.tables import Row
from camstudy.core.params import mistake


class PairwiseParams(PairedParams, BayesParams):
    sd: Sd = "sample"

    @model_validator(mode="after")
    def _has_conditions(self) -> Self:
        if not self.within and len(self.value) < 2:
            raise mistake("there is nothing to compare", "Give `within`, or several value columns.")
        return self


class Pairwise(Comparisons):
    """Paired t-tests between the levels of `within`, with dz and corrected p-values.

    Without `within` it compares the value columns of a wide table.
    """

    kind = "pairwise"
    Params = PairwiseParams
    params: PairwiseParams

    def describe(self) -> str:
        how = planned(self.params, self.one_pair)
        return f"We compared {self.compared()}, using {self.tests('paired t-test')}. {how}"

    def run(self, data: Data) -> Result:
        notes = [sd_note(self.params.sd), "Intervals are for A − B, two-sided and uncorrected."]
        result = self.compare(
            data, self.measures(data), self._test, self._finding, "Paired t-test", notes
        )
        result.title = "Paired comparisons"
        for table in result.tables:
            table.hidden += ("sd_a", "sd_b")
        return result

    def _test(self, first: Sample, second: Sample) -> Row:
        a, b = both(first, second)
        size = size_of(a.present, b.present) or 1.0
        row: Row = {"n": len(a.present)}
        for name, scores in (("a", a), ("b", b)):
            found = spread_of(scores, self.params.sd)
            row |= {f"mean_{name}": found["mean"], f"sd_{name}": found["sd"]}
        row["difference"] = spread_of(a - b)["mean"]
        row |= one_sample_t(a - b, 0.0, self.params.tail, size)
        if not row["n"]:
            row["note"] = "no participant has both (for separate groups, use `welch`)"
        return row

    def _finding(self, row: Row, p: str, a: str, b: str) -> str:
        return compared_means(row, a, b, self.params.tail, t_phrase(row, p))


def compared_means(row: Row, a: str, b: str, tail: str, test: str) -> str:
    """Word a comparison as ``a (M, SD) was higher than b (M, SD)``, followed by the test."""
    x, y = (mean_and_sd(row[f"mean_{k}"], row[f"sd_{k}"]) for k in "ab")
    how = relation(row, row["t"], tail, ("higher than", "lower than"))
    return f"{a} ({x}) was {how} {b} ({y}), {test}"
