"""The parts of PsychoPy whose import is put off."""

import sys

CODE = """
import sys
from camstudy.study.desktop.window.screen import SELDOM_USED, open_screen

with open_screen(windowed=True) as screen:
    assert not sys.modules.keys() & SELDOM_USED
    from psychopy import monitors, visual

    box = visual.TextBox2(screen._window, "one two three", units="pix", letterHeight=20,
                          size=(70, 200), font="DejaVu Sans", lineBreaking="uax14")
    assert len(box._lineLenChars) > 1
    assert visual.form.listFromString("[1, 2]") == [1, 2]
    assert monitors.calibTools.interpolate.interp1d([0, 1], [0, 4])(0.5) == 2
    print(sys.modules.keys() >= set(SELDOM_USED))
"""


def test_they_are_not_loaded_with_the_window_and_still_work_for_a_plug_in(desktop):
    assert desktop.run(sys.executable, "-c", CODE).split()[0] == "True"
