import pytest

from camstudy.analysis.procedure import describe_design, describe_flow, describe_rules
from camstudy.protocols.loader import load_protocol
from camstudy.protocols.schedule import trials
from camstudy.protocols.shipped import shipped
from support.reports import DESIGN, protocol_in


def test_the_words_follow_the_protocol(tmp_path):
    rule = "exclusion: [{rule: late_frames, max_share: 0.05}]\n"
    protocol = protocol_in(tmp_path, DESIGN + rule)
    assert "arm (left, right)" in describe_design(protocol)[1]
    assert "cycle takes 4 participants" in describe_design(protocol)[2]
    outline, modes, practice = describe_flow(protocol)
    assert "consent, the questionnaire “about” (1 number, 1 choice, 1 open question)" in outline
    assert "blocked by mode, with the blocks in an order counterbalanced by a Williams" in modes
    assert "“How?” (Walking, Running)" in modes
    assert "ends after 0.2 s" in modes
    assert "1 trial and is not analysed" in practice
    assert "5%" in describe_rules(protocol)[0]


@pytest.mark.parametrize("name", shipped())
def test_the_stated_trials_are_those_scheduled(name):
    protocol = load_protocol(name)
    scheduled = [trial.part for trial in trials(protocol, 1)]
    for part, paragraph in zip(protocol.crossings, describe_flow(protocol)[1:], strict=True):
        assert f" {scheduled.count(part)} trial" in paragraph
        assert "$" not in paragraph
