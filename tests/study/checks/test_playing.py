"""What `check` says about parts in which the participant plays."""

import pytest

from support.sessions import write_protocol


def check(cli, tmp_path, keys):
    done = cli("check", write_protocol(tmp_path, f"- {{part: main, scene: corridor, {keys}}}\n"))
    return done.code, " ".join((done.out + done.err).split())


@pytest.mark.parametrize(("camera", "refused"), [("free", True), ("fixed", False)])
def test_a_key_cannot_both_walk_and_end_the_trial(cli, tmp_path, camera, refused):
    code, said = check(cli, tmp_path, f"task: explore, camera: {camera}, until: {{key: w}}")
    assert (code != 0, "a step would end the trial" in said) == (refused, refused)


@pytest.mark.parametrize(
    ("task", "camera", "warned"),
    [("explore", "linear", True), ("explore", "free", False), ("reproduce", "linear", False)],
)
def test_a_delay_with_no_input_to_hold_back_is_warned_of(cli, tmp_path, task, camera, warned):
    keys = f"task: {task}, camera: {camera}, view: {{delay_s: 0.1}}, until: {{time_s: 1}}"
    code, said = check(cli, tmp_path, keys)
    assert (code, "`view.delay_s` changes nothing" in said) == (0, warned)


@pytest.mark.parametrize(
    ("camera", "height", "warning"),
    [
        ("fixed", 16, "cannot aim the camera `fixed` at the scene's targets"),
        ("{kind: turn, drive: steer}", 16, "cannot aim the camera `turn` up or down"),
        ("{kind: turn, drive: steer}", 0, "no warnings"),
        ("{kind: free, speed_m_s: 0}", 16, "no warnings"),
    ],
)
def test_targets_need_a_camera_that_aims(cli, tmp_path, camera, height, warning):
    scene = f"{{kind: targets, field_deg: [60, {height}]}}"
    part = f"{{part: main, task: explore, scene: {scene}, camera: {camera}, until: {{time_s: 1}}}}"
    done = cli("check", write_protocol(tmp_path, f"- {part}\n"))
    assert done.code == 0 and warning in " ".join((done.out + done.err).split())


def test_a_giveaway_in_detection_is_told_in_words(cli, tmp_path):
    flow = """\
    - part: main
      task: detect
      scene: corridor
      camera: {kind: linear, speed_m_s: $pace.speed}
      until: {time_s: 1}
      factors: {pace: {levels: {fast: {speed: 3, odd: true}, slow: {speed: 1, odd: false}}}}
      ask: {signal: $pace.odd}
    """
    said = " ".join(cli("check", write_protocol(tmp_path, flow), "--stimuli").err.split())
    assert "tells trials with a change from trials with no change 100% of the time" in said
