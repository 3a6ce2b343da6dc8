"""How often each answer was given."""

from collections.abc import Sequence

import numpy as np
from pydantic import Field

from camstudy.analysis.contract import Analysis, Column
from camstudy.analysis.data import Data, Item
from camstudy.analysis.display import joined, number, sentence, term
from camstudy.analysis.figures.points import points_figure
from camstudy.analysis.kinds._common.families import for_each
from camstudy.analysis.kinds._common.parameters import CellParams, Sd
from camstudy.analysis.kinds._common.summaries import MOST_SENTENCES, mean_statements, means_table
from camstudy.analysis.results import Result
from camstudy.analysis.scores import Scores
from camstudy.analysis.tables import Table
from camstudy.core.errors import UserError

LIMIT_ANSWERS = 100


class SharesParams(CellParams):
    value: Column = Field("response", description="The answer given.")
    sd: Sd = "sample"


def shares_table(
    name: str, data: Data, params: SharesParams, factors: Sequence[str]
) -> tuple[Table, Scores]:
    """Each participant's share of each answer in each cell; answers never given are kept."""
    codes = data.codes(params.value)
    ticks = dict(data.items.get(params.value, Item()).ticks)
    answers = list(ticks or data.order(params.value))
    if params.value in factors:
        raise UserError(f"`{params.value}` has two roles here", remedy="Name each column once.")
    if len(answers) > LIMIT_ANSWERS:
        raise UserError(
            f"`{params.value}` has more than the limit of {LIMIT_ANSWERS} different answers",
            remedy="Name a column of categories.",
        )
    # For each answer and row: 1 where it was given, 0 where it was not, and NaN with no answer.
    given = [data.numbers(column) for column in ticks.values()] or [
        np.where(codes >= 0, codes == i, np.nan) for i in range(len(answers))
    ]
    each = [data.scores(one, factors) for one in given]
    cells = [cell | {params.value: answer} for cell in each[0].cells for answer in answers]
    samples = [one.sample(i) for i in range(len(each[0].cells)) for one in each]
    scores = each[0].with_samples(cells, samples)
    table = means_table(name, data, {"share": scores}, params.sd)
    table.left_out = each[0].gaps(data.name)
    index = data.cells(factors)[1]
    counts = [
        np.bincount(index[(index >= 0) & (x == 1)], minlength=len(each[0].cells)) for x in given
    ]
    for row, count in zip(table.rows, np.transpose(counts).ravel().tolist(), strict=True):
        row["count"] = count
    table.notes.insert(0, "Each participant's share of their own answers, averaged.")
    return table, scores


class Shares(Analysis):
    """Each answer's share of a participant's answers. It shows a lean towards one of them.

    For a choice with `several`, it is the share of answers in which each option was ticked.
    """

    kind = "shares"
    Params = SharesParams
    params: SharesParams

    def describe(self) -> str:
        params = self.params
        return (
            f"We counted how often each {term(params.value)} occurred, as a share of each "
            f"participant's answers{for_each(params.factors)}."
        )

    def run(self, data: Data) -> Result:
        params = self.params
        if not data.levels(params.value):
            return Result()
        table, scores = shares_table("shares", data, params, params.factors)
        several = bool(data.items.get(params.value, Item()).ticks)
        told = "the options ticked were" if several else "the answers were"
        sentences = []
        for keys, part in scores.split(params.factors):
            shares = [
                f"{data.label(params.value, cell[params.value])} {number(100 * x.mean(), 1)}%"
                for cell, x in zip(part.cells, part.values.T, strict=True)
                if len(x)
            ]
            if shares:
                sentences.append(sentence(data.name(keys), f"{told} {joined(shares)}"))
        # With one answer each, a participant's share is 0 or 1, and the counts say everything.
        once = bool(np.isin(scores.values[~np.isnan(scores.values)], (0, 1)).all())
        once &= sum(row["count"] for row in table.rows) == np.nansum(scores.values)
        result = Result(
            [table], sentences * (len(sentences) <= MOST_SENTENCES), title="Response shares"
        )
        if once:
            table.hidden += ("sd", "ci_low", "ci_high")
            table.headings, table.notes = {"mean": "Share"}, ["Each participant answered once."]
            for row in table.rows:
                row["ci_low"] = row["ci_high"] = None
        else:
            result.statements = mean_statements(data, {"share": scores})
            result.figures = points_figure(
                "shares", data, {"share of answers": scores}, proportion=True
            )
        if several:
            table.notes.append("Several options could be ticked, so shares need not add up to 1.")
        return result
