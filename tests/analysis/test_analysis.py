"""The contract that every analysis keeps, and how its results are shown."""

import io
import re
import subprocess
import sys
import zlib
from xml.etree import ElementTree

import matplotlib
import pandas as pd
import pytest
from fontTools.subset import Options
from fontTools.ttLib import TTFont

from camstudy.analysis.contract import ANALYSES
from camstudy.analysis.data import Data, Item
from camstudy.analysis.display import number, p_text
from camstudy.analysis.tables import LeftOut
from support.stats import OWN

TRIALS = pd.read_csv(OWN / "trials.csv")


def build(**entry):
    return ANALYSES.spec(entry).build()


def test_an_entry_names_its_columns_and_levels_by_their_keys():
    analysis = build(
        kind="pairwise", value="rt_s", within="sf", where={"mode": ["run"]}, contrasts=[[1, 2.0]]
    )
    assert analysis.columns() == {
        ("value", 0): "rt_s",
        ("within", 0): "sf",
        ("where", "mode"): "mode",
    }
    assert analysis.named_levels() == {
        ("where", "mode", 0): ("mode", "run"),
        ("contrasts", 0, 0): ("sf", "1"),
        ("contrasts", 0, 1): ("sf", "2"),
    }


def test_the_plan_states_test_tail_and_family():
    analysis = build(kind="pairwise", value="correct", within="sf", by="mode", where={"block": 1})
    assert analysis.plan() == (
        "We compared each participant's proportion correct between all levels of sf for each "
        "mode, using paired t-tests. Tests were two-sided, at α = .05, with Bonferroni correction "
        "in one family for each mode. We used only the data where block was 1."
    )


@pytest.mark.parametrize(
    ("family", "sizes"),
    [(None, [6] * 5), ("value", [15] * 2), ("by_value", [3] * 10), ("all", [30])],
)
def test_families(family, sizes):
    entry = {"value": ["correct", "pressed"], "within": "expected", "by": "level", "family": family}
    result = build(kind="ttest", chance=0, **entry).apply(Data(TRIALS, quick=True))
    assert [len(tests) for tests in result.families().values()] == sizes


def test_tests_that_only_by_divides_are_corrected_together():
    table = (
        build(kind="ttest", value="correct", chance=0.5, by="expected")
        .apply(Data(TRIALS))
        .tables[0]
    )
    assert table.family_sizes() == {"all tests": 3}


def test_published_values_stand_beside_the_new_ones():
    published = {
        "source": "A paper",
        "rows": [{"level": 2, "mean": 0.9}, {"level": 3, "mean": 0.1}],
    }
    result = build(kind="accuracy", by="level", published=published).apply(Data(TRIALS))
    table = result.tables[0]
    assert [row["published_mean"] for row in table.rows] == [None, None, 0.9, None, None]
    assert table.shown().header[-1] == "Published M"
    assert "Published values: A paper." in table.footnote()
    assert "level 3, mean 0.1" in result.statements[-1]


def test_declared_orders_labels_and_exclusions_reach_the_table():
    data = Data(
        TRIALS,
        levels={"expected": ["walk", "run", "sprint"]},
        labels={"expected": {"walk": "Walking"}},
        left_out=[LeftOut("p09", "unfinished")],
        simulated=True,
    )
    table = build(kind="accuracy", by="expected").apply(data).tables[0]
    assert [row["expected"] for row in table.rows] == ["walk", "run", "sprint"]
    assert table.shown().rows[0][0] == "Walking"
    assert table.footnote()[0] == "Simulated data."
    assert table.footnote()[-1] == "Left out: p09, unfinished."


def test_likert_finds_a_protocols_ratings_and_their_scales():
    items = {"q1": Item("Easy?", 9, ("No", "Yes")), "q2": Item("Comments")}
    data = Data(pd.read_csv(OWN / "questionnaire.csv"), items=items)
    result = build(kind="likert").apply(data)
    assert [row[0] for row in result.table("items").shown().rows] == ["q1: Easy?"]
    assert result.table("distribution").rows[0]["count_9"] == 0


def test_a_sum_from_zero_counts_the_lowest_point_as_nothing():
    frame = pd.DataFrame({"participant": ["a", "b"], "x": [1, 4], "y": [4, 2]})
    entry = {"points": 4, "reverse": "y", "subscales": {"s": {"x": 2, "y": 10}}}
    result = build(kind="likert", scoring="sum_from_zero", **entry).apply(Data(frame))
    assert result.table("subscales").rows[0]["mean"] == (0 + 2 * 3 + 10 * 2) / 2


def test_rounding():
    assert [number(x) for x in (0.125, -2.675, 0.00042, -1e-17)] == [
        "0.13",
        "−2.68",
        "0.00042",
        "0.00",
    ]
    assert [p_text(p) for p in (0.0004, 0.0336, 0.04996, 1)] == [
        "< .001",
        ".034",
        ".04996",
        "> .999",
    ]


HOSTILE = r"$\frac{$ <b>_x"
FIGURES = [
    {"kind": "accuracy", "by": ["expected", "signal"]},
    {"kind": "confusion"},
    {"kind": "likert", "value": "signal", "lowest": 0, "points": 2, "by": "expected"},
    {"kind": "psychometric", "level": "level", "log": True, "by": "expected", "guess": 0},
    {
        "kind": "scaling",
        "value": "early",
        "first": "expected",
        "second": "response",
        "resamples": 200,
    },
]


@pytest.mark.parametrize("entry", FIGURES, ids=lambda entry: entry["kind"])
def test_figures_keep_text_as_text(entry):
    frame = TRIALS.replace("walk", HOSTILE).assign(early=TRIALS.index % 2)
    (figure,) = build(**entry).apply(Data(frame, simulated=True)).figures
    first = figure.render("svg")
    parser = ElementTree.XMLParser(target=ElementTree.TreeBuilder(insert_comments=True))
    # Matplotlib draws text as paths, and leaves each line in a comment.
    texts = [
        node.text for node in ElementTree.fromstring(first["svg"], parser).iter(ElementTree.Comment)
    ]
    assert any(r"$\frac{$" in text for text in texts)
    assert " Simulated data " in texts


def test_a_figure_is_the_same_each_time_whatever_the_users_settings():
    (figure,) = build(kind="accuracy", by="expected").apply(Data(TRIALS)).figures
    first = figure.render("svg", "pdf")
    with matplotlib.rc_context({"text.usetex": True, "font.size": 30}):
        assert figure.render("svg", "pdf") == first


def test_a_pdf_embeds_the_outlines_of_its_font_and_no_layout_tables():
    (figure,) = build(kind="accuracy", by="expected").apply(Data(TRIALS)).figures
    streams = re.findall(
        rb"/Length1 .*?stream\n(.*?)\nendstream", figure.render("pdf")["pdf"], re.S
    )
    (font,) = (TTFont(io.BytesIO(zlib.decompress(stream))) for stream in streams)
    assert "glyf" in font
    assert not {"GPOS", "GSUB"} & set(font.keys())
    assert "GPOS" not in Options().drop_tables


def test_checking_a_plan_loads_no_heavy_library():
    code = (
        "import sys; from camstudy.analysis.contract import ANALYSES as a;"
        "[a.get(name) for name in a.built_in()];"
        "print(*sorted({'pandas', 'scipy', 'statsmodels', 'matplotlib'} & set(sys.modules)))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == ""
