"""Sliders, and scales that are wide or do not start at 1."""

import pytest

import camstudy
from camstudy.core.errors import UserError
from camstudy.core.params import validate
from camstudy.protocols.items import Likert, Slider
from camstudy.protocols.strings import Strings
from camstudy.stimuli.input_mapping import InputEvent
from camstudy.study.desktop.dialogs import dialog_for
from camstudy.study.desktop.ui.fonts import Fonts
from camstudy.study.desktop.ui.layout import Layout
from camstudy.study.desktop.ui.typeset import Typesetter
from camstudy.study.remote.messages import Refused, value_of
from support.sessions import write_protocol


def answer(item, *presses):
    """Press keys, where `-` and `.` only type text, and a number is a click on that place."""
    dialog = dialog_for(item, Strings())
    for t_s, name in enumerate([*presses, "enter"], 1):
        kind = "click" if isinstance(name, int) else "text" if name in "-." else "key"
        given = dialog.take(InputEvent(t_s, kind, str(name)), 0)
        if kind == "key" and name.isdigit():
            dialog.take(InputEvent(t_s, "text", name), 0)
    return given and (given.value, given.changes)


@pytest.mark.parametrize(
    ("lowest", "points", "presses", "expected"),
    [
        (0, 4, "0", (0, 0)),
        (0, 4, "4", None),
        (0, 21, "20", (20, 0)),
        (0, 21, "215", (15, 1)),
        (-3, 7, "-2", (-2, 0)),
        (-10, 21, "-10", (-10, 0)),
        (0, 21, ["right", "right"], (11, 1)),
    ],
)
def test_a_scale_is_answered_by_its_own_numbers(lowest, points, presses, expected):
    assert answer(Likert(id="a", prompt="A", lowest=lowest, points=points), *presses) == expected


@pytest.mark.parametrize(
    ("presses", "expected"),
    [
        ([], None),
        ([3], (0.3, 0)),
        (["left"], (5, 0)),
        (["right", "up", "right"], (6.1, 2)),
        ("7.5", (7.5, 0)),
        ([100, "right"], (10, 0)),
    ],
)
def test_a_slider_has_no_answer_until_it_is_set(presses, expected):
    item = Slider(id="a", prompt="A", type="slider", max=10, step=0.1)
    assert answer(item, *presses) == expected


def test_a_slider_and_its_labels_stay_clear_of_the_button():
    item = Slider(id="a", prompt="A", type="slider", labels=["None", "Some", "A great deal"])
    page = Layout(Typesetter(Fonts()), 800, 450).page(dialog_for(item, Strings()).page)
    *places, button = page.targets
    assert [place.name for place in places] == [str(n) for n in range(101)]
    some = next(mark for mark in page.marks if getattr(mark.shape, "text", "") == "Some")
    assert places[0].y_px + places[0].height_px <= some.y_px < button.y_px - 15


@pytest.mark.parametrize("keys", [{"max": 0}, {"step": 3}, {"max": 1}, {"step": 0.01}])
def test_a_slider_without_whole_steps_is_refused(keys):
    with pytest.raises(UserError, match=r"`max`|steps"):
        validate(Slider, {"id": "a", "prompt": "A", "type": "slider"} | keys)


def test_a_browser_can_give_only_what_is_on_the_scale():
    scale = Likert(id="a", prompt="A", lowest=0, points=4)
    slider = Slider(id="a", prompt="A", type="slider", max=1, step=0.1)
    assert (value_of(scale, 0), value_of(slider, 0.3)) == (0, 0.3)
    for item, value in ((scale, 4), (slider, 0.35), (slider, 1.1)):
        with pytest.raises(Refused):
            value_of(item, value)


def test_simulated_answers_reach_the_analysis_on_their_own_scales(tmp_path):
    flow = """\
    - questionnaire: q
      items:
        - {id: zero, prompt: A, lowest: 0, points: 4}
        - {id: signed, prompt: B, lowest: -3, points: 7}
        - {id: wide, prompt: C, lowest: 0, points: 21}
        - {id: line, prompt: D, type: slider, min: -1, max: 1, step: 0.25}
      simulate: {ratings: {zero: 0, signed: -2, wide: 17, line: -0.7}, noise: 0, spread: 0}
    """
    head = "analysis: [{kind: likert, part: q, reverse: zero, subscales: {s: [zero, signed]}}]\n"
    camstudy.open_study(write_protocol(tmp_path, flow, head)).simulate(2, data=tmp_path / "data")
    answers = camstudy.open_data(tmp_path / "data").answers
    assert list(answers["value"].astype(float))[:4] == [0, -2, 17, -0.75]
    camstudy.analyze(tmp_path / "data", out=tmp_path / "out")
    (scores,) = (tmp_path / "out").rglob("*subscales.csv")
    assert ",0.5," in scores.read_text("utf-8")  # The mean of a reversed 0, which is 3, and −2.
