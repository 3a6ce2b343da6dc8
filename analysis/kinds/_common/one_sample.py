"""One-sample tests of participants' scores, cell by cell."""

from collections.abc import Callable, Mapping

from camstudy.analysis.data import Data
from camstudy.analysis.display import TAILS, heading, mean_and_sd, measure, number, p_phrase
from camstudy.analysis.figures.points import points_figure
from camstudy.analysis.kinds._common.bayes import bayes_notes, with_bayes_factor
from camstudy.analysis.kinds._common.families import (
    RANK_NOTE,
    Tests,
    family_name,
    rank_phrase,
    relation,
    t_phrase,
)
from camstudy.analysis.kinds._common.parameters import FamilyParams
from camstudy.analysis.kinds._common.summaries import (
    at_limit,
    axis_labels,
    gaps_in,
    gathered,
    place,
    sd_note,
)
from camstudy.analysis.methods.means import Spread, Tail, mean_of, one_sample_t, size_of, spread_of
from camstudy.analysis.methods.ranks import signed_rank
from camstudy.analysis.results import Result
from camstudy.analysis.scores import Keys, Sample, Scores
from camstudy.analysis.tables import Row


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
    exact: bool = False,
) -> Result:
    """Test participants' scores against ``chance`` in each cell, and plot them.

    ``pair`` names a factor to be shown as its members, ``a`` and ``b``. ``what`` names the score
    on an axis and in a row's sentence, where the column's name would not say what it is.
    ``always`` words what everybody did in a row at floor or ceiling. ``exact`` puts the exact
    signed-rank test in the t-test's place.
    """
    several = len(measures) > 1
    tests = Tests(data, params.correction, params.alpha)
    places = []
    for value, scores in measures.items():
        for i, cell in enumerate(scores.cells):
            keys = dict(cell)
            members = pair[1][keys.pop(pair[0])] if pair else {}
            numbers: Row = members | {"value": value} | spread_of(scores.sample(i), sd)
            numbers |= dict.fromkeys(("ci_low", "ci_high"))
            numbers |= {"chance": chance} | _tested(scores.sample(i), chance, params.tail, exact)
            numbers = with_bayes_factor(params, numbers)
            if proportion and numbers["sd"] == 0 and not exact:
                numbers["note"] += at_limit(numbers["mean"])
            family = family_name(params, cell, value)
            places.append(place(data, cell, value * several, scores.summary))
            tests.add(keys, numbers, family, places[-1])

    def wording(row: Row, p: str) -> str:
        how = relation(row, row["r" if exact else "t"], params.tail, ("above", "below"))
        name = what[1](row) if what else measure(row["value"], measures[row["value"]].summary)
        score = "the mean" if several else f"the {name}"
        numbers = mean_and_sd(row["mean"], row["sd"])
        phrase = rank_phrase if exact else t_phrase
        return f"{score} ({numbers}) was {how} {number(chance)}, {phrase(row, p)}"

    test = "Exact Wilcoxon signed-rank test" if exact else "One-sample t-test"
    result = tests.result(
        "tests",
        wording,
        test=f"{test} of each participant's score against {chance:.4g}",
        tail=params.tail,
        notes=[
            sd_note(sd),
            "Intervals are two-sided and uncorrected.",
            *[RANK_NOTE] * exact,
            *bayes_notes(params, bool(data.random)),
        ],
        left_out=gaps_in(data, measures.values()),
        hidden=("chance", *["value"] * (not several), *["z"] * exact),
        labels={"value": {value: heading(value) for value in measures}},
    )
    if result.tables and proportion and 0 < chance < 1 and not (data.quick or exact or data.random):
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


def _tested(sample: Sample, chance: float, tail: Tail, exact: bool) -> Row:
    if exact:
        values = sample.present
        test = signed_rank(values - chance, size_of(values), tail, continuity=False, exact=True)
        return mean_of(sample).interval() | test
    return one_sample_t(sample, chance, tail)


def _unanimous(row: Row, did: str, params: FamilyParams) -> str:
    """If the mean is ``chance``, a perfect score is no likelier than that, however many trials."""
    from scipy.stats import binomtest

    n, size = row["n"], row["family_size"]
    p = min(1.0, size * binomtest(round(n * row["mean"]), n, row["chance"], params.tail).pvalue)
    remarks = [TAILS[params.tail]]
    if size > 1:
        remarks.append(f"Bonferroni-corrected for {size} tests")
    return (
        f"all {n} participants {did}. Counting each as one answer, an exact binomial test, "
        f"which was not planned, gives {p_phrase(p, params.alpha)} ({', '.join(remarks)})"
    )
