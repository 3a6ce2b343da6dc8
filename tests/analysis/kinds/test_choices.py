"""Ties, criteria and sampled scenes in analyses of paired choices."""

import itertools

import numpy as np
import pandas as pd
import pytest
from scipy.stats import norm, t

from camstudy.analysis.contract import ANALYSES
from camstudy.analysis.data import Data
from camstudy.analysis.methods import scaling
from camstudy.analysis.methods.binary import is_separated
from camstudy.core.errors import UserError


def run(kind, frame, marked=(), **params):
    cls = ANALYSES.get(kind)
    return cls(cls.Params(**params)).apply(Data(frame, random=marked))


def with_ties(a="a", b="b"):
    """Everybody picks a three times, b once, and ties twice; the first of the pair wins thrice."""
    trials = [(a, b, a), (a, b, a), (a, b, "tie"), (b, a, a), (b, a, b), (b, a, "tie")]
    lines = [(f"p{i}", *trial) for i in range(3) for trial in trials]
    frame = pd.DataFrame(lines, columns=["participant", "first", "second", "smooth"])
    return frame.assign(smooth_chose_first=[1, 1, 0.5, 0, 1, 0.5] * 3)


@pytest.mark.parametrize("levels", [("a", "b"), (0, 1)])
@pytest.mark.parametrize("value", ["smooth", "smooth_chose_first"])
@pytest.mark.parametrize(
    ("ties", "share", "note"), [("split", 4 / 6, "half"), ("drop", 3 / 4, "left")]
)
def test_a_criterion_is_read_and_its_ties_are_counted(levels, value, ties, share, note):
    given = {"frame": with_ties(*levels), "value": value, "ties": ties}
    for kind in ("preference", "order_bias"):
        table = run(kind, **given).tables[0]
        assert table.rows[0]["mean"] == pytest.approx(share)
        assert any(x.startswith("Ties: 6 of 18 answers") and note in x for x in table.notes)
    gap = run("scaling", resamples=200, **given).table("differences").rows[0]
    assert gap["thurstone"] == pytest.approx(norm.ppf(share))


def test_a_choice_of_neither_member_is_refused():
    frame = with_ties().replace({"smooth": {"tie": "c"}}).drop(columns="smooth_chose_first")
    with pytest.raises(UserError, match="`first`, its `second` or `tie`"):
        run("preference", frame, value="smooth")


def sampled(people, scenes, scene_sd, seed):
    """Two conditions that are equal on average, and differ from scene to scene."""
    random = np.random.default_rng(seed)
    lean = random.normal(0, scene_sd, scenes)
    lines = [
        (who, scene, *pair, random.binomial(5, norm.cdf(sign * lean[scene])), 5)
        for who, scene in itertools.product(range(people), range(scenes))
        for pair, sign in ((("a", "b"), 1), (("b", "a"), -1))
    ]
    return pd.DataFrame(lines, columns=["participant", "clip", "first", "second", "won", "n"])


def half_width(result):
    row = result.table("differences").rows[0]
    return (row["thurstone_ci_high"] - row["thurstone_ci_low"]) / 2


def test_where_scenes_differ_the_interval_is_that_of_a_t_test_over_scenes():
    frame, given = sampled(40, 6, 0.4, 1), {"value": "won", "trials": "n"}
    shares = frame.won.where(frame["first"] == "a", 5 - frame.won).groupby(frame["clip"]).mean() / 5
    expected = t.ppf(0.975, 5) * shares.sem() / norm.pdf(norm.ppf(shares.mean()))
    named = run("scaling", frame, random="clip", **given)
    assert half_width(named) == pytest.approx(expected, rel=0.1)
    assert half_width(run("scaling", frame, ["clip"], **given)) == half_width(named)
    assert half_width(run("scaling", frame, **given)) < expected / 3
    assert "sampling of participants and clip" in " ".join(named.tables[0].notes)


def test_where_scenes_are_alike_allowing_for_them_adds_little():
    """One study's width varies by a sixth."""
    given = {"value": "won", "trials": "n"}
    widths = [
        half_width(run("scaling", sampled(30, 20, 0, i), ["clip"], **given)) for i in range(8)
    ]
    independent = 1.96 * 0.5 / np.sqrt(30 * 20 * 10) / norm.pdf(0)
    assert np.mean(widths) == pytest.approx(independent, rel=0.3)


def test_a_unit_that_was_asked_for_names_the_sentence_heading_and_figure():
    result = run("scaling", with_ties(), value="smooth", unit="jod")
    assert "Thurstone values (JOD), from the highest, were a (0.32)" in result.sentences[0]
    assert "Thurstone (JOD)" in result.tables[0].shown().header
    assert result.figures[0].caption.startswith("Thurstone")
    assert "Bradley-Terry" in run("scaling", with_ties(), value="smooth").sentences[0]


def test_one_order_alone_allows_no_order_term():
    result = run("scaling", with_ties().query("first == 'a'"), value="smooth", order_term=True)
    assert "cannot tell the order from the conditions" in result.statements[0]


def test_the_order_term_is_finite_exactly_where_the_choices_are_not_separated():
    random, verdicts = np.random.default_rng(3), set()
    for _ in range(80):
        choices = 1.0 * (random.random((2, 3, 3)) < 0.6) * (1 - np.eye(3))
        if not scaling.reaches(scaling.wins_of(choices)).all():
            continue
        side, a, b = np.nonzero(choices)
        design = np.column_stack([(np.eye(3)[a] - np.eye(3)[b])[:, 1:], np.ones(len(a))])
        finite = np.linalg.matrix_rank(design) == 3 and not is_separated(design, 1.0 - side)
        assert scaling.separates_order(choices) == finite
        verdicts.add(finite)
        if finite:
            fit = scaling.fit_choices(choices, "probit", True)[0].estimates
            batch = scaling.fit_many(choices[None], "probit", True)[0]
            assert batch == pytest.approx(fit - np.r_[[fit[:3].mean()] * 3, 0], abs=1e-6)
    assert verdicts == {True, False}
