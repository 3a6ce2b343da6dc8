"""The gait camera against check values from an independent prototype of its equations."""

import math
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from camstudy.core.errors import UserError
from camstudy.core.kinds import Spec
from camstudy.core.params import Params
from camstudy.stimuli.camera import CAMERAS
from camstudy.stimuli.controls import IDLE, Controls
from camstudy.stimuli.gait import body
from camstudy.stimuli.gait.params import GaitModel
from camstudy.stimuli.pose import Pose
from camstudy.stimuli.presentation import Presentation
from camstudy.stimuli.recipe import Recipe
from camstudy.stimuli.scene import Scene

FULL = Controls(forward=1.0)
MODES = ("walk", "run", "sprint")


class Bump(Scene):
    def ground_m(self, x_m, y_m):
        return max(0.0, math.sqrt(max(0.0, 100 - (x_m - 5) ** 2)) - 9)


class Ramp(Scene):
    def ground_m(self, x_m, y_m):
        return 0.1 * x_m


def make(scene=Scene, seed=0, kind="gait", **given):
    return CAMERAS.spec({"kind": kind, **given}).build(scene(Params(), seed), seed)


def frames(camera, seconds, rate_hz=1000, controls=IDLE):
    for i in range(round(seconds * rate_hz) + 1):
        pose = camera.step(1 / rate_hz if i else 0.0, controls if i else IDLE)
        state = dict(zip(camera.columns, camera.state(), strict=True))
        yield {"t_s": i / rate_hz, "marks": camera.marks, **pose._asdict(), **state}


def onsets(rows, column):
    return [b for a, b in pairwise(rows) if a[column] != b[column]]


def time_to(rows, distance_m):
    return next(row["t_s"] for row in rows if row["distance_m"] >= distance_m)


def test_capacity():
    classes = ("poor", "fair", "good", "excellent", "superior")
    assert [body.capacity("male", 35, name) for name in classes] == [38, 42, 45.5, 50.5, 56]
    assert [body.capacity("male", age, "good") for age in (25, 55)] == [48, 40]


def test_capacity_takes_the_nearest_decade_and_never_interpolates():
    by_age = [body.capacity("female", age, "good") for age in (12, 29.9, 30, 55, 79, 95)]
    assert by_age == [41.5, 41.5, 38.5, 32.5, 28, 28]


@pytest.mark.parametrize(
    ("mode", "top_m_s", "step_m", "middle_m_s"),
    [
        ("walk", 1.1667, 0.603, 0.583),
        ("run", 2.7917, 1.018, 1.979),
        ("sprint", 6.2222, 1.647, 4.507),
    ],
)
def test_speed_and_step_length(mode, top_m_s, step_m, middle_m_s):
    rows = list(frames(make(mode=mode, ratio=1), 0.6, 20000))
    assert rows[0]["speed_m_s"] == pytest.approx(top_m_s, abs=0.0001)
    assert onsets(rows, "step_number")[0]["distance_m"] == pytest.approx(step_m, abs=0.001)
    middle = next(frames(make(mode=mode, ratio=0.5), 0))
    assert middle["speed_m_s"] == pytest.approx(middle_m_s, abs=0.001)


def test_upper_bounds_of_modes_are_inclusive_and_effort_is_clamped():
    avatar = body.GaitBody(GaitModel())
    efforts = (-1, 3.5 / 45.5, 0.08, 0.4, 0.401, 0.85, 0.851, 5)
    assert [avatar.level_at(effort).mode for effort in efforts] == [0, 0, 1, 1, 2, 2, 3, 3]
    assert avatar.level_at(5).effort == 1.8


def test_slope_slows_and_speeds():
    factors = [body.slope_factor(grade) for grade in (0.1, -0.1)]
    assert factors == pytest.approx([0.8119, 1.1881], abs=0.0001)


def test_pitch_follows_the_grade_through_a_low_pass():
    last = list(frames(make(Ramp), 3, 60))[-1]
    expected = math.degrees(math.atan(0.1)) * (1 - math.exp(-0.2 * math.pi * 3))
    assert last["pitch_deg"] == pytest.approx(expected)


def test_walking_over_the_bump():
    rows = list(frames(make(Bump, ratio=(0.3 - 3.5 / 45.5) / (0.4 - 3.5 / 45.5)), 15))
    speeds = [row["speed_m_s"] for row in rows]
    measured = (min(speeds), max(speeds), time_to(rows, 10))
    assert measured == pytest.approx((0.412, 1.198, 14.00), rel=0.01)
    assert max(row["z_m"] for row in rows) == pytest.approx(1 + 0.934 * 1.75, abs=0.05)


@pytest.mark.parametrize(
    ("fitness", "seconds"), [("fair", 3.205), ("good", 2.922), ("superior", 2.309)]
)
def test_sprinting_over_the_bump_from_rest(fitness, seconds):
    rows = frames(make(Bump, drive="throttle", fitness=fitness), 4, controls=FULL)
    assert time_to(rows, 10) == pytest.approx(seconds, rel=0.01)


def test_energy_law():
    assert pytest.approx((0.100962, -0.000962), abs=1e-6) == (body.X1, body.X3)
    rates = [body.energy_rate(effort) for effort in (0, 0.2, 0.6)]
    assert rates == pytest.approx([0.1, 0.012701, -0.000712], abs=1e-6)
    limits = [body.endurance_s(effort) for effort in (0.8, 1, 1.8)]
    assert limits == pytest.approx([1077.07, 395.44, 7.19], abs=0.01)
    assert body.energy_rate(0.8 - 1e-12) == pytest.approx(body.energy_rate(0.8))


def test_exhaustion_forces_a_rest():
    changes = onsets(frames(make(mode="sprint", ratio=1), 11.2), "mode")
    assert [row["mode"] for row in changes] == ["run", "walk", "stop", "walk"]
    assert [row["t_s"] for row in changes] == pytest.approx([7.41, 7.83, 8.51, 11.01], abs=0.03)


def test_offsets_a_tenth_of_a_second_into_a_walk():
    row = list(frames(make(ratio=1), 0.1, 10))[-1]
    names = ("sway_left_m", "sway_up_m", "sway_forward_m", "vibration_m")
    assert [1000 * row[n] for n in names] == pytest.approx([14.78, -8.36, 5.62, 1.92], abs=0.02)
    position = (0.1 * 7 / 6 + 0.00562, 0.01478, 0.934 * 1.75 - 0.00836 + 0.00192)
    assert (row["x_m"], row["y_m"], row["z_m"]) == pytest.approx(position, abs=0.00004)


def test_the_pose_never_jumps_at_a_step_boundary():
    camera = make(Bump, drive="throttle", energy=0.2)
    camera.step(0.0, IDLE)
    seen = set()
    for _ in range(60):
        seen.add((camera._step.previous_mode, camera._step.mode))
        before = camera.step(max(0, camera._step.duration_s - camera._age_s - 1e-9), FULL)
        after = camera.step(2e-9, FULL)
        assert after == pytest.approx(before, abs=1e-6)
    assert seen >= {(0, 1), (1, 2), (2, 3), (3, 3), (3, 2), (2, 1), (1, 0), (0, 0)}


@pytest.mark.parametrize(("mode", "toe"), [("walk", 0.3), ("run", 0.15), ("sprint", 0)])
def test_vibration_is_the_sum_over_all_past_contacts(mode, toe):
    camera = make(mode=mode, weight_kg=90, decay_scale=1)
    step_s = camera._step.duration_s
    contacts = [((i + toe) * step_s, 0.03, 1) for i in range(20)]
    contacts += [(i * step_s, 0.05, 2) for i in range(20) if mode != "sprint"]
    for row in frames(camera, 4, 50):
        ages = [(row["t_s"] - at, size, decay) for at, size, decay in contacts if at <= row["t_s"]]
        total = sum(size * math.exp(-decay * age) * math.sin(67 * age) for age, size, decay in ages)
        assert row["vibration_m"] == pytest.approx(0.9 * total, abs=1e-9)


def test_fatigue_widens_the_sway_and_rolls_the_head():
    camera = make(ratio=1, energy=0.5)
    step_s = camera._step.duration_s
    for row in frames(camera, 2, 50):
        number, p = divmod(row["t_s"] / step_s, 1)
        phase = math.pi * (p + (-0.5 if number % 2 else 0.5))
        fatigue = 1 - row["energy"]
        assert row["roll_deg"] == pytest.approx(0.5 * fatigue * math.sin(phase + math.pi / 2))
        assert row["y_m"] == pytest.approx(0.03 * 0.6 * (1 + fatigue / 2) * math.sin(phase))


@pytest.mark.parametrize(
    "given",
    [
        {"mode": "walk", "change": {"mode": "run", "after_m": [1, 2]}},
        {"mode": "sprint", "ratio": 1, "energy": 0.4, "from_rest": True},
        {"mode": "sprint", "speed_factor": 3, "sprint_cadence": "divided"},
        {"kind": "bob"},
        {"kind": "linear"},
    ],
)
def test_a_passive_path_is_the_same_at_every_frame_rate(given):
    def poses(rate_hz):
        rows = list(frames(make(Bump, **given), 12, rate_hz))[:: rate_hz // 2]
        return [row[name] for row in rows for name in Pose._fields]

    for rate_hz in (2, 30, 50, 144):
        assert poses(rate_hz) == pytest.approx(poses(60), abs=1e-9)


@given(st.lists(st.floats(0, 1.5), min_size=1, max_size=30), st.sampled_from(MODES))
def test_dropped_frames_leave_the_path_as_it_is(steps_s, mode):
    ragged, whole = make(Bump, mode=mode), make(Bump, mode=mode)
    last = [ragged.step(dt_s, IDLE) for dt_s in steps_s][-1]
    assert last == pytest.approx(whole.step(sum(steps_s), IDLE), abs=1e-9)


def test_modes_change_one_step_at_a_time_starting_on_the_left_foot():
    camera = make(drive="throttle")
    assert camera.uses == {"throttle"}
    assert {row["distance_m"] for row in frames(camera, 0.6)} == {0}
    steps = onsets(frames(camera, 1.8, controls=FULL), "step_number")[:3]
    assert [row["mode"] for row in steps] == list(MODES)
    assert [row["foot"] for row in steps] == ["left", "right", "left"]
    assert [row["speed_m_s"] for row in steps] == pytest.approx([0.583, 1.979, 6.222], abs=0.001)
    slowing = onsets(frames(camera, 3), "mode")
    assert [row["mode"] for row in slowing] == ["run", "walk", "stop"]


@pytest.mark.parametrize("then", [{"mode": "run", "ratio": 0.4}, {"mode": "walk", "ratio": 0.4}])
def test_the_mark_falls_where_the_level_changes(then):
    places = set()
    for seed in range(8):
        camera = make(seed=seed, mode="walk", ratio=0.8, change=then)
        rows = list(frames(camera, 9, 60))
        (marked,) = onsets(rows, "marks")
        assert onsets(rows, "speed_m_s") == [marked]
        assert marked in onsets(rows, "step_number")
        assert marked["mode"] == then["mode"]
        summary = camera.summary()
        assert 0 <= marked["t_s"] - summary["change_at_s"] <= 1 / 60
        assert 4 <= summary["change_at_m"] < 6 + 0.53
        places.add(summary["change_at_m"])
    assert len(places) > 2


def test_a_change_waits_for_the_first_boundary_after_its_distance():
    camera = make(ratio=1, change={"mode": "run", "after_m": 2})
    camera.step(5, IDLE)
    assert camera.summary()["change_at_m"] == pytest.approx(4 * 0.603, abs=0.004)


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize("cadence", ["constant", "divided"])
def test_speed_factor_scales_travel_and_only_a_divided_sprint_changes_cadence(mode, cadence):
    plain = list(frames(make(mode=mode), 2.5))
    fast = list(frames(make(mode=mode, speed_factor=3, sprint_cadence=cadence), 2.5))
    assert fast[-1]["distance_m"] == pytest.approx(3 * plain[-1]["distance_m"])
    first, scaled = (onsets(rows, "step_number")[0]["t_s"] for rows in (plain, fast))
    slower = 3 if (mode, cadence) == ("sprint", "divided") else 1
    assert scaled == pytest.approx(slower * first, abs=0.004)


def test_fitness_changes_speed_but_not_step_length():
    fair, superior = (make(ratio=1, fitness=name)._step for name in ("fair", "superior"))
    assert fair.speed_m_s < superior.speed_m_s
    assert fair.distance_m(fair.duration_s) == pytest.approx(
        superior.distance_m(superior.duration_s)
    )


def test_amplitude_scales_every_departure_from_a_glide():
    glide = make(kind="linear", speed_m_s=7 / 6).step(1.3, IDLE)
    none, half, full = (make(ratio=1, energy=0.5, amplitude=a).step(1.3, IDLE) for a in (0, 0.5, 1))
    assert none == pytest.approx(glide)
    assert half == pytest.approx([(a + b) / 2 for a, b in zip(none, full, strict=True)])
    assert full.z_m != pytest.approx(glide.z_m)


@pytest.mark.parametrize("kind", ["gait", "bob", "linear"])
def test_the_path_leaves_the_scenes_start_along_its_heading(kind):
    class Turned(Scene):
        start = Pose(2, 3, 0, 90)

        def ground_m(self, x_m, y_m):
            return 0.1 * (y_m - 3)

    ahead, turned = make(Ramp, kind=kind).step(2.2, IDLE), make(Turned, kind=kind).step(2.2, IDLE)
    assert turned == pytest.approx((2 - ahead.y_m, 3 + ahead.x_m, ahead.z_m, 90, *ahead[4:]))


def test_the_bob_keeps_its_period_whatever_the_speed():
    for speed_m_s in (0.5, 5):
        rows = list(frames(make(kind="bob", speed_m_s=speed_m_s, height_m=2, amplitude=2), 1, 4))
        assert [row["z_m"] - 2 for row in rows] == pytest.approx([-0.048, 0.048] * 2 + [-0.048])
        assert [row["y_m"] for row in rows] == pytest.approx([0.036, 0, -0.036, 0, 0.036])


def test_a_driven_bob_is_still_while_standing():
    camera = make(kind="bob", drive="throttle", height_m=2)
    assert {row["z_m"] for row in frames(camera, 1, 60)} == {2}
    rows = list(frames(camera, 2, 60, Controls(forward=0.5)))
    assert rows[-1]["distance_m"] == pytest.approx(1.2)
    assert max(row["z_m"] for row in rows) == pytest.approx(2.024, abs=1e-4)


def test_the_pilot_crosses_the_bump_at_a_pace_of_its_own():
    camera = CAMERAS.spec({"kind": "gait", "drive": "throttle", "fitness": "fair"})

    def seconds(seed):
        *_, last = Presentation(Recipe(Spec(Bump, Params()), camera, seed, 10)).play(60)
        return last.t_s

    times = [seconds(seed) for seed in range(6)]
    assert all(3 < t_s < 12 for t_s in times)
    assert len(set(times)) > 3
    assert seconds(0) == times[0]


@pytest.mark.parametrize(
    ("given", "words"),
    [
        ({"mode": "wlak"}, "Did you mean `walk`"),
        ({"ratio": 40}, "less than or equal to 1"),
        ({"walk_effort": 0.9}, "do not rise"),
        ({"capacity_ml_kg_min": 5}, "do not rise"),
        ({"change": {"mode": "run", "after_m": [6, 4]}}, "not a range"),
        ({"change": {"mode": "run"}, "drive": "throttle"}, "cannot be combined"),
    ],
)
def test_mistakes_are_explained(given, words):
    with pytest.raises(UserError, match=words):
        make(**given)
