"""`check --online` warns where the feedback of practice tells the answers to a test's clips."""

import pytest

from support.web import write_pictures

PROTOCOL = """
format: 1
name: practised
slots: 2
flow:
  - part: warm_up
    practice: true
    task: identify
    scene: {kind: image, file: "${lens}.jpg"}
    until: {time_s: LENGTH}
    factors: {lens: [narrow, wide]}
    ask: {prompt: Which, options: [narrow, wide] RIGHT}
  - part: test
    task: identify
    scene: {kind: image, file: "${lens}.jpg"}
    until: {time_s: 0.2}
    factors: {lens: [narrow, wide]}
    ask: {prompt: Which, options: [narrow, wide], correct: $lens}
online:
  media: {width_px: 160, height_px: 90, rate_hz: 10}
"""


@pytest.mark.parametrize(
    ("length_s", "right", "warned"),
    [(0.2, ", correct: $lens", True), (0.3, ", correct: $lens", False), (0.2, "", False)],
)
def test_only_feedback_on_the_same_clips_is_warned_of(tmp_path, cli, length_s, right, warned):
    write_pictures(tmp_path)
    text = PROTOCOL.replace("LENGTH", str(length_s)).replace(" RIGHT", right)
    (protocol := tmp_path / "protocol.yaml").write_text(text)
    done = cli("check", protocol, "--online")
    assert done.code == 0
    assert ("feedback of `warm_up` gives the answers to clips that `test`" in done.err) == warned
