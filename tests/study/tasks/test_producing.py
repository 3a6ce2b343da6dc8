"""The tasks `adjust` and `reproduce`."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import camstudy
from camstudy.core.errors import UserError
from camstudy.participants.storage.folder import DataFolder
from camstudy.stimuli.controls import Controls
from camstudy.stimuli.presentation import Presentation
from camstudy.study.abilities import CLIPS
from camstudy.study.checks.opening import open_study
from camstudy.study.needs import check_stage
from camstudy.study.playback.replay import recordings
from camstudy.study.simulation.frameless import simulate_events
from support.sessions import sitting, write_protocol

ADJUST = """\
- part: main
  task: adjust
  scene: corridor
  camera: {kind: bob, amplitude: $size}
  factors: {size: {adjust: {min: 0, max: 3, steps: 12}}}
  repeats: 4
  ask: {prompt: Set it.}
  simulate: {setting: 2, scatter: 0}
"""
REPRODUCE = """\
- part: main
  task: reproduce
  scene: corridor
  camera: {kind: linear, speed_m_s: 4}
  until: {distance_m: $far}
  factors: {far: [2, 4]}
  simulate: {gain: 0.75, scatter: 0}
"""
TURN = REPRODUCE.replace("{kind: linear, speed_m_s: 4}", "{kind: turn, angle_deg: $far}")
TURN = TURN.replace("until: {distance_m: $far}", "ask: {measure: angle}")
TURN = TURN.replace("[2, 4]", "[-60, 270]")


def first_recipe(tmp_path, flow):
    study = open_study(write_protocol(tmp_path, flow))
    return study.recipes(study.conditions()[0])[0]


def results(path):
    """Sit it, check that every presentation replays, and give the trials."""
    trials = sitting(path).of("trial")
    study, session = open_study(path), DataFolder.open(path.parent / "data").session("p1")
    assert all(x.verify().frame is None for t in trials for x in recordings(study, session, t))
    return trials


def test_settings_are_reached_from_seeded_starts_and_replay(tmp_path):
    path = write_protocol(tmp_path, ADJUST)
    trials = results(path)
    assert [(t["result"]["response"], t["levels"]["size"]) for t in trials] == [(2, 2)] * 4
    starts = [t["result"]["start"] for t in trials]
    assert len(set(starts)) > 1
    quick = [e["result"] for e in simulate_events(open_study(path), 1, 1) if "result" in e]
    assert [(one["start"], one["response"]) for one in quick] == [(x, 2) for x in starts]


@pytest.mark.parametrize("camera", ["bob", "gait"])
def test_a_turned_knob_moves_as_if_it_had_been_there_all_along(tmp_path, camera):
    recipe = first_recipe(tmp_path, ADJUST.replace("bob", camera))
    turned, steady = Presentation(recipe), Presentation(recipe.knob.recipes[-1])
    for frame in range(240):
        turned.step(1 / 60, Controls(adjust={10: -99, 60: 99}.get(frame, 0)))
        steady.step(1 / 60, Controls())
        if frame == 59:
            assert turned.pose.y_m == pytest.approx(0)
    assert turned.pose == pytest.approx(steady.pose, abs=1e-5)
    assert (turned.row()[-1], turned.knob.reversals) == (3, turned.knob.start > 0)


def test_the_view_can_be_adjusted_and_until_starts_the_motion_over(tmp_path):
    flow = ADJUST.replace("{kind: bob, amplitude: $size}", "linear\n  view: {fov_deg: $size}")
    flow = flow.replace("min: 0, max: 3", "min: 40, max: 100") + "  until: {time_s: 1}\n"
    shown = Presentation(first_recipe(tmp_path, flow))
    for _ in range(16):
        shown.step(0.1, Controls(adjust=1))
    assert (shown.lens.fov_deg, shown.ended_by) == (100, None)
    assert shown.distance_m == pytest.approx(0.72)
    shown.step(0.1, Controls(end=True))
    assert shown.ended_by == "key"


def test_a_parameter_that_cannot_change_live_starts_over_and_is_warned_of(tmp_path):
    flow = ADJUST.replace("bob, amplitude", "gait, weight_kg").replace("0, max: 3", "50, max: 110")
    shown = Presentation(replace(first_recipe(tmp_path, flow), seed=1))
    shown.step(2, Controls())
    shown.step(0.1, Controls(adjust=-1 if shown.knob.place else 1))
    assert shown.distance_m == 0
    assert "starts the motion over" in str(camstudy.open_study(tmp_path / "protocol.yaml").check())


@pytest.mark.parametrize(
    ("flow", "standards", "slack"), [(REPRODUCE, [2, 4], 0.05), (TURN, [60, 270], 0.8)]
)
def test_a_reproduction_is_measured_against_what_was_covered(tmp_path, flow, standards, slack):
    trials = results(write_protocol(tmp_path, flow))
    found = sorted((t["result"]["standard"], t["result"]["response"]) for t in trials)
    assert [standard for standard, _ in found] == standards
    assert [r for _, r in found] == pytest.approx([0.75 * x for x in standards], abs=slack)
    assert [one["role"] for one in trials[0]["presentations"]] == ["carried", "own"]


@pytest.mark.parametrize(
    ("flow", "answering"),
    [(REPRODUCE, Controls(forward=1)), (TURN, Controls(turn=-1)), (ADJUST, Controls(adjust=1))],
)
def test_a_stray_enter_is_no_answer(tmp_path, flow, answering):
    study = open_study(write_protocol(tmp_path, flow))
    recipe = replace(study.recipes(study.conditions()[0])[-1], seed=1)
    for wait_s, controls in ((0.5, answering), (3, Controls())):
        shown = Presentation(recipe)
        shown.step(0.1, Controls(end=True))
        shown.step(wait_s, controls)
        assert shown.ended_by is None
        shown.step(0.1, Controls(end=True))
        assert shown.ended_by == "key"


@pytest.mark.parametrize(
    ("flow", "message"),
    [
        (ADJUST.replace("$size", "1"), "changes nothing"),
        (ADJUST.replace("task: adjust", "task: explore"), "adjusts no factor"),
        (ADJUST.replace("{adjust: {min: 0, max: 3, steps: 12}}", "[1, 2]"), "adjusts a factor"),
        (ADJUST.replace("min: 0", "min: -1"), "greater than or equal to 0"),
        (ADJUST.replace("bob, amplitude", "turn, drive: steer, height_m"), "steer and adjust"),
        (REPRODUCE.replace("speed_m_s: 4", "drive: throttle"), "should carry them"),
        (REPRODUCE + "  ask: {measure: angle}\n", "covers no angle"),
        (REPRODUCE + "  ask: {camera: linear}\n", "cannot cover"),
    ],
)
def test_mistakes_are_named(tmp_path, flow, message):
    with pytest.raises(UserError, match=message):
        open_study(write_protocol(tmp_path, flow))


@pytest.mark.parametrize(("flow", "why"), [(ADJUST, "`adjust`"), (REPRODUCE, "control.throttle")])
def test_a_browser_cannot_run_them(tmp_path, flow, why):
    with pytest.raises(UserError, match=f"`main` cannot run online.*{why}"):
        check_stage(open_study(write_protocol(tmp_path, flow)), CLIPS)


def test_the_analyses_agree_with_numpy():
    x, y = np.tile([2.0, 4, 8], 2), np.array([2.5, 4, 6, 1, 3, 8])
    table = pd.DataFrame({"participant": [*"aaabbb"], "standard": x, "start": x, "response": y})
    slope = np.mean([np.polyfit(x[:3], own, 1)[0] for own in (y[:3], y[3:])])
    own_sd = y.reshape(2, 3).std(axis=1, ddof=1).mean()
    for kind, expected in (
        ("reproduction", [(y / x).mean(), slope]),
        ("adjustment", [y.mean(), own_sd, slope]),
    ):
        result = camstudy.stats(kind, table)
        assert [row["mean"] for row in result.tables[0].rows] == pytest.approx(expected)
        assert all("<img" in figure._repr_html_() for figure in result.figures[:2])
