"""Rankings: mean ranks, Friedman's test, paired comparisons and a scale."""

from collections import Counter
from itertools import combinations
from typing import Any, Literal

import numpy as np
from pydantic import Field

from camstudy.analysis.contract import Analysis, Column
from camstudy.analysis.data import Data, in_order
from camstudy.analysis.display import alpha_text, joined, number, sentence
from camstudy.analysis.kinds._common.families import ONE_FAMILY, corrected_by, for_each
from camstudy.analysis.kinds._common.parameters import Alpha, ByParams, Correction
from camstudy.analysis.kinds._common.summaries import MOST_SENTENCES
from camstudy.analysis.kinds.anova import Anova, AnovaParams
from camstudy.analysis.kinds.friedman import Friedman, FriedmanParams
from camstudy.analysis.kinds.pairwise import Pairwise, PairwiseParams
from camstudy.analysis.kinds.scaling import Scaling, ScalingParams
from camstudy.analysis.kinds.wilcoxon import Wilcoxon, WilcoxonParams
from camstudy.analysis.results import Result, TooLarge
from camstudy.analysis.tables import LeftOut, Row, Table, keyed
from camstudy.core.errors import UserError

LIMIT_OPTIONS = 30
_OF_A_TEST = ("t", "df", "p", "p_corrected", "significant", "family", "family_size")


class RanksParams(ByParams):
    value: Column = Field(
        "rank", description="The column of rankings, each with the best first, as in `b > a > c`."
    )
    correction: Correction = Field("holm", description="For the comparisons of pairs.")
    alpha: Alpha = 0.05
    unit: Literal["probit", "sqrt2", "jod"] = Field("jod", description="The unit of the scale.")
    exact: bool = Field(True, description="Make Friedman's test exact where the sample is small.")
    resamples: int | None = Field(None, ge=200, le=100_000, description="As in `scaling`.")
    seed: int = Field(0, description="The seed of the resampling.")


class Ranks(Analysis):
    """Mean ranks, Friedman's test, signed-rank tests of each pair, and a Thurstone scale.

    The tests take each participant's mean ranks. The scale is fitted to every pair that the
    rankings imply. Those pairs are not independent, so its intervals are clustered by participant.
    With a `random` factor, an ANOVA and t-tests of the mean ranks replace the rank tests.
    """

    kind = "ranks"
    Params = RanksParams
    params: RanksParams

    def describe(self) -> str:
        params = self.params
        omnibus, pairs = "Friedman's test (Friedman, 1937)", "signed-rank tests (Wilcoxon, 1945)"
        if self.random_columns(self.marked_random):
            omnibus, pairs = "a repeated-measures ANOVA", "paired t-tests"
        return (
            f"We compared each participant's mean ranks{for_each(params.by)} in {omnibus}, and "
            f"each pair of conditions in {pairs}, at {alpha_text(params.alpha)}, "
            f"{corrected_by(params.correction)}. We also fitted a Thurstone scale "
            "(Thurstone, 1927) to the pairs that the rankings implied."
        )

    def run(self, data: Data) -> Result:
        params = self.params
        rankings, options, left_out = self._read(data.complete([params.value, *params.by]))
        if not rankings:
            return Result()
        # The columns made here must not be those of a factor.
        condition, rank, first, second, won = (
            f"{name} " if name in (data.subject, *params.by, *data.random) else name
            for name in ("condition", "rank", "first", "second", "chose_first")
        )
        labels = {option: data.label(params.value, option) for option in options}

        def derived(rows: list[Row]) -> Data:
            import pandas as pd

            named = (condition, first, second)
            return Data(
                pd.DataFrame(rows),
                data.subject,
                levels={name: data.order(name) for name in params.by}
                | dict.fromkeys(named, options),
                labels=data.labels | dict.fromkeys(named, labels),
                random=data.random,
                participants=data.participants,
                quick=data.quick,
            )

        ranked = derived(
            [
                keys | {condition: option, rank: place}
                for keys, ranking in rankings
                for place, option in enumerate(ranking, 1)
            ]
        )
        tested: dict[str, Any] = {"value": rank, "within": condition, "by": params.by}
        tested["alpha"] = params.alpha
        corrected = tested | {"correction": params.correction}
        if data.random:  # Rank tests cannot allow for them.
            omnibus = Anova(AnovaParams(**tested)).run(ranked)
            pairs = Pairwise(PairwiseParams(**corrected)).run(ranked)
        else:
            omnibus = Friedman(FriedmanParams(**tested, exact=params.exact)).run(ranked)
            pairs = Wilcoxon(WilcoxonParams(**corrected)).run(ranked)
        for table in (x for x in omnibus.tables if x.name in ("tests", "effects")):
            table.title = omnibus.title
            for row in table.rows:  # Its families must differ from those of the pairs.
                family = row["family"].replace(ONE_FAMILY, "all conditions")
                row["family"] = f"{family}, {'ANOVA' if data.random else 'Friedman'}"
        result = self._means(ranked, condition, rank)
        _add(result, omnibus, {"tests": "friedman", "effects": "anova"})
        _add(result, pairs, {"tests": "pairs"})
        result.figures = omnibus.figures
        for figure in result.figures:
            figure.caption += "" if isinstance(figure, TooLarge) else " Rank 1 is the first place."
        if not data.quick:
            implied = [
                keys | {first: a, second: b, won: int(ranking.index(a) < ranking.index(b))}
                for keys, ranking in rankings
                for a, b in combinations(sorted(ranking), 2)
            ]
            self._add_scale(result, derived(implied), first=first, second=second, value=won)
        for table in result.tables:
            table.left_out = [*left_out, *table.left_out]
            table.labels = {condition: labels} | table.labels
        return result

    def _read(self, data: Data) -> tuple[list[tuple[Row, list[str]]], list[str], list[LeftOut]]:
        """Return each whole ranking with its row's levels, the options, and what was left out."""
        column, kept = self.params.value, (data.subject, *self.params.by, *data.random)
        parsed = [[one.strip() for one in text.split(">")] for text in data.order(column)]
        faulty = [len(one) < 2 or len(set(one) - {""}) < len(one) for one in parsed]
        wrong = np.array(faulty, dtype=bool)[data.codes(column)]
        data.refuse(wrong, column, "a ranking such as `b > a > c`, with each option once")
        seen = {option for code in set(data.codes(column)) for option in parsed[code]}
        if len(seen) > LIMIT_OPTIONS:
            message = f"`{column}` ranks more than the limit of {LIMIT_OPTIONS} options"
            raise UserError(message, remedy="Check that they are spelt alike in every row.")
        declared = [one[0] for one in parsed if len(one) == 1 and one[0] in seen]
        rankings, partial = [], Counter[str]()
        for _, part in data.split(self.params.by):
            own = [parsed[code] for code in part.codes(column)]
            size = len({option for ranking in own for option in ranking})
            levels = [[(*part.order(name), None)[i] for i in part.codes(name)] for name in kept]
            for ranking, *row in zip(own, *levels, strict=True):
                if len(ranking) == size:
                    rankings.append((dict(zip(kept, row, strict=True)), ranking))
                else:
                    partial[str(row[0])] += 1
        if partial and not rankings:
            raise UserError(
                f"no row of `{column}` ranks all of {joined(in_order(seen), 8)}",
                remedy="Ranks among different options cannot be compared. Separate them with `by`.",
            )
        left_out = [LeftOut(who, "a ranking that lacks an option", n) for who, n in partial.items()]
        return rankings, list(dict.fromkeys([*declared, *in_order(seen)])), left_out

    def _means(self, ranked: Data, condition: str, rank: str) -> Result:
        rows, sentences = [], []
        for keys, part in ranked.split(self.params.by):
            means = part.scores(rank, [condition])
            best = part.scores(1.0 * (part.numbers(rank) == 1), [condition])
            own: list[Row] = [
                {condition: cell[condition], "n": len(column), "mean_rank": column.mean()}
                | {"sd": column.std(ddof=1) if len(column) > 1 else None, "ranked_best": top.mean()}
                for cell, column, top in zip(
                    means.cells, means.values.T, best.values.T, strict=True
                )
            ]
            rows += [keyed(keys, row) for row in own]
            told = [
                f"{part.label(condition, row[condition])} ({number(row['mean_rank'], 2)})"
                for row in sorted(own, key=lambda row: row["mean_rank"])
            ]
            text = f"the mean ranks, from the best, were {joined(told, 9)}"
            sentences.append(sentence(part.name(keys), text))
        note = "Rank 1 is best. Means, SDs and shares ranked best are over participants."
        table = Table("ranks", rows, "Mean ranks", notes=[note])
        return Result(
            [table], sentences if len(sentences) <= MOST_SENTENCES else [], title="Rankings"
        )

    def _add_scale(self, result: Result, implied: Data, **columns: Any) -> None:
        own = self.params.model_dump(include={"by", "unit", "alpha", "resamples", "seed"})
        scale = Scaling(ScalingParams(**columns, **own, order_term=False)).run(implied)
        # Its test of fit, its `_se` columns and its warnings all take the pairs as independent,
        # and each pair has had its test.
        scale.warnings.clear()
        for table in scale.tables:
            table.test = table.correction = ""
            table.rows = [
                {x: y for x, y in row.items() if not (x.endswith("_se") or x in _OF_A_TEST)}
                for row in table.rows
            ]
            table.notes = [*table.notes, "Each ranking counts as a choice in each of its pairs."]
        _add(result, scale, {"scales": "scales", "differences": "differences"})
        result.figures += scale.figures


def _add(result: Result, other: Result, tables: dict[str, str]) -> None:
    """Take over another result's text, and these of its tables under their new names."""
    for table in other.tables:
        if table.name in tables:
            table.name = tables[table.name]
            result.tables.append(table)
    result.sentences += other.sentences
    result.statements += other.statements
    result.warnings += other.warnings
