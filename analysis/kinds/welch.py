"""Welch's t-test between groups."""

from pydantic import Field

from camstudy.analysis.contract import Columns
from camstudy.analysis.data import Data
from camstudy.analysis.kinds._common.bayes import BayesParams
from camstudy.analysis.kinds._common.comparisons import ComparisonParams, Comparisons
from camstudy.analysis.kinds._common.families import planned, t_phrase
from camstudy.analysis.kinds._common.parameters import Sd
from camstudy.analysis.kinds._common.summaries import sd_note
from camstudy.analysis.kinds.pairwise import compared_means
from camstudy.analysis.methods.means import spread_of, welch_t
from camstudy.analysis.results import Result
from camstudy.analysis.scores import Sample
from camstudy.analysis.tables import Row


class WelchParams(ComparisonParams, BayesParams):
    between: Columns = Field(min_length=1, description="The factors that divide participants.")
    sd: Sd = "sample"


class Welch(Comparisons):
    """Welch's t-tests between groups of participants, with Hedges' g. Variances may differ."""

    kind = "welch"
    Params = WelchParams
    params: WelchParams

    @property
    def factors(self) -> tuple[str, ...]:
        return self.params.between

    def describe(self) -> str:
        tests = self.tests("Welch's t-test").removeprefix("a ")
        how = planned(self.params, self.one_pair)
        return f"We compared {self.compared()}, using {tests} (Welch, 1947). {how}"

    def run(self, data: Data) -> Result:
        params = self.params
        measures = self.measures(data)
        if refusal := self.shared_participants(measures):
            return Result(statements=[refusal], title="Group comparisons")
        notes = [sd_note(params.sd), "Intervals are for A − B, two-sided and uncorrected."]
        result = self.compare(data, measures, self._test, self._finding, "Welch's t-test", notes)
        result.title = "Group comparisons"
        for table in result.tables:
            table.hidden += ("sd_a", "sd_b")
        return result

    def _test(self, first: Sample, second: Sample) -> Row:
        row: Row = {}
        for name, scores in (("a", first), ("b", second)):
            found = spread_of(scores, self.params.sd)
            row |= {f"{column}_{name}": found[column] for column in ("n", "mean", "sd")}
        return row | welch_t(first, second, self.params.tail)

    def _finding(self, row: Row, p: str, a: str, b: str) -> str:
        return compared_means(row, a, b, self.params.tail, t_phrase(row, p, "g"))
