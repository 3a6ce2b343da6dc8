"""One-sample t-tests of participants' scores, cell by cell."""

from collections.abc import Callable, Mapping

from camstudy.analysis.common.families import Tests, family_name, relation, t_phrase
from camstudy.analysis.common.parameters import FamilyParams
from camstudy.analysis.common.summaries import (
    at_limit,
    axis_labels,
    gaps_in,
    gathered,
    place,
    sd_note,
)
from camstudy.analysis.data import Data
from camstudy.analysis.display import TAILS, heading, mean_and_sd, measure, number, p_phrase
from camstudy.analysis.figures.points import points_figure
from camstudy.analysis.methods.means import Spread, one_sample_t, summary
from camstudy.analysis.results import Result, Row
from camstudy.analysis.scores import Keys, Scores


def against_chance(
    data: Data,
    params: FamilyParams,
    measures: Mapping[str, Scores],
    chance: float,
    *,
    proportion: bool,
    sd: Spread = "sample",
    pair: tuple[str, dict[str, Keys]] | None = None,
    what: tuple[str, Callable[[Row], str]] | None = None,
    always: Callable[[Row], str] | None = None,
) -> Result:
    """The tests and their figure.

    ``pair`` names a factor to be shown as its members, ``a`` and ``b``. ``what`` names the score
    on an axis and in a row's sentence, where the column's name would not say what it is.
    ``always`` words what everybody did in a row at floor or ceiling.
    """
    several = len(measures) > 1
    tests = Tests(data, params.correction, params.alpha)
    places = []
    for value, scores in measures.items():
        for i, cell in enumerate(scores.cells):
            keys = dict(cell)
            members = pair[1][keys.pop(pair[0])] if pair else {}
            numbers: Row = members | {"value": value} | summary(scores.of(i), sd)
            numbers |= {"chance": chance} | one_sample_t(scores.of(i), chance, params.tail)
            if proportion and numbers["sd"] == 0:
                numbers["note"] += at_limit(numbers["mean"])
            family = family_name(params, cell, value)
            places.append(place(data, cell, value * several))
            tests.add(keys, numbers, family, places[-1])

    def wording(row: Row, p: str) -> str:
        how = relation(row, row["t"], params.tail, ("above", "below"))
        score = "the mean" if several else f"the {what[1](row) if what else measure(row['value'])}"
        numbers = mean_and_sd(row["mean"], row["sd"])
        return f"{score} ({numbers}) was {how} {number(chance)}, {t_phrase(row, p)}"

    result = tests.result(
        "tests",
        wording,
        test=f"One-sample t-test of each participant's score against {chance:.4g}",
        tail=params.tail,
        notes=[sd_note(sd), "Intervals are two-sided and uncorrected."],
        left_out=gaps_in(data, measures.values()),
        hidden=("chance",) if several else ("chance", "value"),
        labels={"value": {value: heading(value) for value in measures}},
    )
    if result.tables and proportion and 0 < chance < 1 and not data.quick:
        reasons: dict[str, list[str]] = {}
        for where, row in zip(places, result.tables[0].rows, strict=True):
            if row["sd"] == 0 and at_limit(row["mean"]):
                did = always(row) if always else f"scored {row['mean']:g}"
                reasons.setdefault(_unanimous(row, did, params), []).append(where)
        result.statements += gathered(reasons)
    named = {what[0]: next(iter(measures.values()))} if what else None
    varied = any(len(cell) > len(params.by) for s in measures.values() for cell in s.cells)
    apart = params.by if varied else ()
    shown = named or axis_labels(measures)
    result.figures = points_figure("scores", data, shown, apart, chance, proportion)
    return result


def _unanimous(row: Row, did: str, params: FamilyParams) -> str:
    """If the mean is ``chance``, a perfect score is no likelier than that, however many trials."""
    from scipy.stats import binomtest

    n, size = row["n"], row["family_size"]
    p = min(1.0, size * binomtest(round(n * row["mean"]), n, row["chance"], params.tail).pvalue)
    remarks = [TAILS[params.tail], *[f"Bonferroni-corrected for {size} tests"] * (size > 1)]
    return (
        f"all {n} participants {did}. Counting each as one answer, an exact binomial test, "
        f"which was not planned, gives {p_phrase(p, params.alpha)} ({', '.join(remarks)})"
    )
