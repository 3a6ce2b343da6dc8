import pytest

from camstudy.analysis.plan import check_plan, describe_plan, read_plan, resolve_plan
from camstudy.core.errors import UserError
from support.reports import DESIGN, protocol_in

RECORDED = {"modes": ["response", "expected", "correct", "rt_s"]}


def mistakes(folder, *entries):
    text = DESIGN + "analysis:\n" + "".join(f"  - {entry}\n" for entry in entries)
    return [str(error) for error in check_plan(protocol_in(folder, text), RECORDED)]


def test_every_column_that_a_table_has_is_accepted(tmp_path):
    assert not mistakes(
        tmp_path,
        "{kind: accuracy, by: [mode, arm, block], where: {exposure: 1, hand: l}}",
        "{kind: descriptives, part: about, value: [age, age_rt_s], by: arm}",
        "{kind: welch, value: rt_s, between: hand}",
    )


@pytest.mark.parametrize(
    ("entry", "message", "remedy"),
    [
        ("{kind: acuracy}", "unknown analysis", "`accuracy`"),
        ("{kind: accuracy, bye: mode}", "unknown key `bye`", "`by`"),
        ("{kind: accuracy, part: mode}", "no part or questionnaire", "`modes`"),
        ("{kind: accuracy, part: warm-up}", "is practice", "`modes`"),
        ("{kind: accuracy, by: [arm, mod]}", "by[1]: `modes` has no column `mod`", "`mode`"),
        ("{kind: accuracy, where: {mode: wakl}}", "`mode` has no level `wakl`", "`walk`"),
        ("{kind: accuracy, part: about}", "`about` has no column `correct`", "with `value:`"),
        ("{kind: accuracy, by: remark}", "no column `remark`", "`"),
    ],
)
def test_a_mistake_has_its_line_and_a_remedy(tmp_path, entry, message, remedy):
    (found,) = mistakes(tmp_path, "{kind: accuracy}", entry)
    assert f"protocol.yaml:{DESIGN.count(chr(10)) + 3}: analysis[1]" in found
    assert message in found
    assert remedy in found.split("\n")[1]


def test_a_participants_answer_never_stands_in_for_a_paired_factor(tmp_path):
    text = DESIGN.replace(
        "mode: {levels", "age: {levels: [20, 60], paired: true}\n      mode: {levels"
    )
    protocol = protocol_in(tmp_path, text + "analysis: [{kind: accuracy, by: age}]")
    assert "no column `age`" in str(check_plan(protocol, RECORDED)[0])


def test_all_mistakes_come_at_once(tmp_path):
    assert len(mistakes(tmp_path, "{kind: nothing}", "{kind: accuracy, by: [a, b]}")) == 3


def test_the_resolved_plan_has_its_defaults_and_words(tmp_path):
    protocol = protocol_in(tmp_path)
    tests = resolve_plan(protocol)[1]
    assert (tests["part"], tests["correction"], tests["alpha"]) == ("modes", "bonferroni", 0.05)
    assert "a paired t-test. The test was two-sided, at α = .05." in describe_plan(protocol)[1][1]


def test_a_plan_file_is_a_list_or_has_an_analysis_key(tmp_path):
    path = tmp_path / "plan.yaml"
    for text in ("- {kind: shares}", "analysis: [shares]"):
        path.write_text(text)
        assert [entry.kind for entry in read_plan(path)[0]] == ["shares"]
    path.write_text("analyses: [shares]")
    with pytest.raises(UserError, match="lists no analyses"):
        read_plan(path)
