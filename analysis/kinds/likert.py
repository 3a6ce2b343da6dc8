"""Rating scales."""

from typing import Annotated

import numpy as np
from pydantic import BeforeValidator, Field

from camstudy.analysis.contract import Analysis, Columns, Level, Levels, OptionalColumn
from camstudy.analysis.data import Data
from camstudy.analysis.display import joined, mean_and_sd, number, sentence, term_list
from camstudy.analysis.figures.likert import Bar, likert_figure
from camstudy.analysis.kinds._common.families import for_each
from camstudy.analysis.kinds._common.parameters import Grid, ScoredParams, Sd
from camstudy.analysis.kinds._common.ratings import LIMIT_POINTS, Rated, rated_items
from camstudy.analysis.kinds._common.summaries import (
    MOST_SENTENCES,
    gathered,
    mean_statements,
    means_table,
    scores_table,
)
from camstudy.analysis.methods.means import against_the_rest, cronbach
from camstudy.analysis.results import Figure, Result
from camstudy.analysis.scores import Sample, Scores, total_of
from camstudy.analysis.tables import LeftOut, Row, Table, keyed
from camstudy.core.documents import Where
from camstudy.core.errors import UserError, suggest
from camstudy.protocols.scoring import SCORINGS, Scoring, unit_weights

ALL_ITEMS = "all items"
Weights = Annotated[
    dict[Level, Annotated[float, Field(gt=0)]],
    Field(min_length=1),
    BeforeValidator(unit_weights, json_schema_input_type=list[str] | dict[str, float]),
]


class LikertParams(ScoredParams):
    value: Columns = Field((), description="The items. The default is every rating in the part.")
    item: OptionalColumn = Field(
        None, description="For a long table with one value column: the column that names the item."
    )
    points: int | None = Field(
        None, ge=2, le=LIMIT_POINTS, description="The number of points. The default is the item's."
    )
    lowest: int | None = Field(
        None, description="The number of the lowest point. The default is the item's, or else 1."
    )
    reverse: Levels = Field((), description="Items that count backwards in subscales and alpha.")
    subscales: dict[str, Weights] = Field(
        {}, description="By name: a list of items, or `{item: weight}`."
    )
    scoring: Scoring = Field(
        "mean", description="A subscale's score; `sum_from_zero` counts the lowest point as 0."
    )
    reliability: bool = Field(
        True, description="Give Cronbach's alpha for each subscale, or else for all the items."
    )
    sd: Sd = "sample"
    grid: Grid = False


class LikertSummary(Analysis):
    """Distributions, medians and means of ratings; subscale scores; and Cronbach's alpha."""

    kind = "likert"
    Params = LikertParams
    params: LikertParams

    def columns(self) -> dict[Where, str]:
        return super().columns() | ({} if self.params.item else self._named_items())

    def score_columns(self) -> tuple[str, ...]:
        return *self.params.factors, *(self.params.subscales or ["score"])

    def _named_items(self) -> dict[Where, str]:
        found: dict[Where, str] = {("reverse", i): x for i, x in enumerate(self.params.reverse)}
        for name, weights in self.params.subscales.items():
            found |= {("subscales", name, item): item for item in weights}
        return found

    def describe(self) -> str:
        params = self.params
        items = term_list(params.value) or "each rating"
        text = f"We report the distribution, median, mean and {params.sd} SD of {items}"
        text += f"{for_each(params.factors)}."
        if params.subscales:
            text += f" Items were combined into scores for {term_list(params.subscales)}."
        single = not params.item and (len(params.value) or self._declared.ratings) == 1
        if params.reliability and not single:
            text += " Reliability was Cronbach's alpha (Cronbach, 1951)."
        return text

    def run(self, data: Data) -> Result:
        params = self.params
        named = list(self._named_items().values())
        items, statements = rated_items(
            data, params.value, params.item, named, params.points, params.lowest
        )
        for name in (name for name in named if name not in items):
            raise UserError(f"there is no item `{name}`", remedy=suggest(name, items))
        if statements and params.reverse:
            raise UserError(
                "reversing an item needs the size of its scale", remedy="Give `points`."
            )
        if not items:
            return Result()
        means = {name: data.scores(item.values, params.factors) for name, item in items.items()}
        result = Result(statements=statements + mean_statements(data, means), title="Ratings")
        result.tables.append(self._items(data, items, means, result.sentences))
        if not data.quick:
            distribution, result.figures = self._distribution(data, items, means)
            result.tables.append(distribution)
        self._scales(data, items, means, result)
        return result

    def _items(
        self, data: Data, items: dict[str, Rated], means: dict[str, Scores], sentences: list[str]
    ) -> Table:
        params = self.params
        table = means_table("items", data, means, params.sd, params.grid)
        table.headings = {"value": "Item", "quartile_low": "Quartiles"}
        if not table.across:
            table.hidden = ()
            table.labels["value"] = {name: item.title for name, item in items.items()}
        rows, rated = iter(table.rows), []
        for item in items.values():
            medians = data.scores(item.values, params.factors, summary="median")
            for i, cell in enumerate(medians.cells):
                row, x = next(rows), medians.of(i)
                found = np.quantile(x, [0.5, 0.25, 0.75]).tolist() if len(x) else [None] * 3
                row.update(zip(("median", "quartile_low", "quartile_high"), found, strict=True))
                if len(x):
                    rated.append((row, data.name(cell)))
        if params.reverse:
            table.notes.append("Ratings are as given, not reversed.")
        sentences += _findings(rated)
        return table

    def _distribution(
        self, data: Data, items: dict[str, Rated], means: dict[str, Scores]
    ) -> tuple[Table, list[Figure]]:
        params = self.params
        cells, index = data.cells(params.factors)
        points = sorted({x.lowest + i for x in items.values() for i in range(x.points)})
        rows = []
        bars: dict[tuple[int, tuple[str, ...]], list[Bar]] = {}
        for name, item in items.items():
            given = 1.0 * ~np.isnan(item.values)
            own = range(item.lowest, item.lowest + item.points)
            each = [data.scores(1.0 * (item.values == x), params.factors, given) for x in own]
            for i, cell in enumerate(cells):
                if not len(means[name].of(i)):
                    continue
                shares = dict(zip(own, (float(x.of(i).mean()) for x in each), strict=True))
                counts = {x: int((item.values[index == i] == x).sum()) for x in own}
                row = {f"count_{x}": counts.get(x) for x in points} | {
                    f"share_{x}": shares.get(x) for x in points
                }
                rows.append(keyed(cell, {"value": name} | row))
                bar = Bar(item.prompt or name, data.name(cell), np.array([*shares.values()]))
                bars.setdefault((item.lowest, item.point_names), []).append(bar)
        table = Table(
            "distribution",
            rows,
            "The number of ratings at each point",
            hidden=tuple(f"share_{x}" for x in points),
            headings={"value": "Item"} | {f"count_{x}": str(x) for x in points},
        )
        return table, _figures(bars)

    def _scales(
        self, data: Data, items: dict[str, Rated], means: dict[str, Scores], result: Result
    ) -> None:
        params = self.params
        scales = params.subscales or {ALL_ITEMS: dict.fromkeys(items, 1.0)}
        some = next(iter(means.values()))
        totals, rows, left_out = {}, [], []
        reasons: dict[str, list[str]] = {}
        doubts: dict[str, list[str]] = {}
        for scale, weights in scales.items():
            keyed_items = [
                [self._keyed(items[x], means[x].sample(i), x) * w for x, w in weights.items()]
                for i in range(len(some.cells))
            ]
            each = [[one.values for one in own] for own in keyed_items]
            scored = np.reshape(each, (len(each), len(weights), len(some.values))).transpose(
                2, 0, 1
            )
            divisor = sum(weights.values()) if params.scoring == "mean" else 1.0
            totals[scale] = some.with_samples(
                some.cells, [total_of(x, divisor) for x in keyed_items]
            )
            blank = np.isnan(scored)
            for row in np.flatnonzero((blank.any(axis=2) & ~blank.all(axis=2)).any(axis=1)):
                left_out.append(LeftOut(some.participants[row], f"an item of {scale} is missing"))
            for i, cell in enumerate(some.cells if params.reliability and len(weights) > 1 else ()):
                whole = scored[~blank[:, i].any(axis=1), i]
                found = cronbach(whole)
                if data.random:  # Feldt's interval would hold only for the scenes shown.
                    del found["ci_low"], found["ci_high"]
                rows.append(keyed(cell, {"scale": scale} | found))
                place = ", ".join(filter(None, [data.name(cell), scale]))
                if odd := [] if data.quick else [list(weights)[x] for x in against_the_rest(whole)]:
                    text = (
                        f"{joined(odd)} {'runs' if len(odd) == 1 else 'run'} against the rest, "
                        "which lowers alpha and blurs the score. Check `reverse`"
                    )
                    doubts.setdefault(text, []).append(place)
                if found["note"]:
                    reasons.setdefault(f"no alpha, since {found['note']}", []).append(place)
                elif len(scales) * len(some.cells) <= MOST_SENTENCES:
                    text = f"Cronbach's α = {number(found['alpha'], 2)} ({found['items']} items)"
                    result.sentences.append(sentence(place, text))
        reversal = [f"Reversed: {joined(params.reverse)}."] if params.reverse else []
        if params.subscales:
            table = means_table("subscales", data, totals, params.sd, params.grid)
            table.title, table.headings, table.hidden = "Subscale scores", {"value": "Subscale"}, ()
            table.labels["value"] = {name: name for name in totals}
            table.notes += [f"A subscale's score is {SCORINGS[params.scoring]}.", *reversal]
            table.left_out += left_out
            result.tables.append(table)
            result.statements += mean_statements(data, totals)
        if params.name:
            named = totals if params.subscales else {"score": totals[ALL_ITEMS]}
            result.tables.append(scores_table(data, named, left_out))
        if rows:
            how = "α is for the levels shown." if data.random else "Intervals are Feldt's."
            notes = [f"Constant items are kept, and weights apply. {how}", *reversal]
            result.tables.append(
                Table(
                    "reliability",
                    rows,
                    "Cronbach's alpha",
                    notes=notes,
                    left_out=left_out,
                    headings={"alpha": "α"},
                )
            )
        result.statements += gathered(reasons)
        result.warnings += gathered(doubts)

    def _keyed(self, item: Rated, means: Sample, name: str) -> Sample:
        """An item's scores as they count towards a subscale."""
        params = self.params
        above = means - item.lowest
        above = above * -1 + (item.points - 1) if name in params.reverse else above
        return above + item.lowest * (params.scoring != "sum_from_zero")


def _findings(rated: list[tuple[Row, str]]) -> list[str]:
    """Each item's highest and lowest cell or, with no cells, the highest and lowest item."""
    groups: dict[str, list[tuple[float, str]]] = {}
    for row, cell in rated:
        numbers = f"(Mdn = {row['median']:g}, {mean_and_sd(row['mean'], row['sd'])})"
        found = (round(row["mean"], 12), f"{cell or row['value']} {numbers}")
        groups.setdefault(row["value"] if cell else "", []).append(found)
    sentences = []
    for item, group in groups.items():
        low, high = (pick(group, key=lambda one: one[0]) for pick in (min, max))
        text = f"mean ratings ranged from {low[1]} to {high[1]}"
        if len(group) == 1:
            text = f"ratings were given for {high[1]}"
        elif low[0] == high[0]:
            text = f"every mean rating was {number(high[0])}"
        sentences.append(sentence(item, text))
    return sentences if len(sentences) <= MOST_SENTENCES else []


def _figures(bars: dict[tuple[int, tuple[str, ...]], list[Bar]]) -> list[Figure]:
    """A figure for each size of scale. Points are named only if all its items name them alike."""
    figures = []
    scales = dict.fromkeys((lowest, len(names)) for lowest, names in bars)
    for lowest, size in scales:
        alike = {x: group for (low, x), group in bars.items() if (low, len(x)) == (lowest, size)}
        start = f"-from-{lowest}" if sum(other == size for _, other in scales) > 1 else ""
        names = [*next(iter(alike))] if len(alike) == 1 else [str(lowest + i) for i in range(size)]
        every = [bar for group in alike.values() for bar in group]
        figures += likert_figure(f"ratings-{size}-point{start}", every, names)
    return figures
