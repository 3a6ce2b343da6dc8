"""What the page tells people about stopping, tapping and their code."""

import pytest

from camstudy.protocols.strings import Strings
from support.browser import PHONE, tab
from support.videos import write_counter
from support.web import Server

PROTOCOL = """
format: 1
name: hints
slots: 4
text: {your_code: "رمز الإكمال:"}
flow:
  - questionnaire: open
    items: [{id: note, type: text, prompt: Anything}]
  - part: change
    task: detect
    scene: {kind: video, file: a.mp4}
    fixation_s: 0
    ask: {prompt: Watch, signal: true, after_s: 0.1}
online:
  media: {width_px: 64, height_px: 36}
  exits: {finished: {code: "12-AB"}}
"""
COLON_AND_FIRST_LETTER = """() => {
  const text = document.querySelector(".code").firstChild, range = new Range();
  return [text.length - 1, 0].map((at) => {
    range.setStart(text, at);
    range.setEnd(text, at + 1);
    return range.getBoundingClientRect().x;
  });
}"""
NOTE_HINTS = """() => {
  const hint = document.querySelector("#hint");
  window.hints = "";
  new MutationObserver(() => (hints += hint.textContent)).observe(hint, {childList: true});
}"""


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    home = tmp_path_factory.mktemp("hints")
    write_counter(home / "a.mp4", rate_hz=10, frames=3)
    (home / "protocol.yaml").write_text(PROTOCOL, "utf-8")
    with Server(home / "protocol.yaml", home / "data") as server:
        yield server


def test_end_is_a_text_box_s_own_and_escape_says_which_stop_is_final(browser, server):
    with tab(browser, server, "typist") as person:
        person.open()
        person.press("a", "Home", "End", "End", "b")
        assert person.page.locator("textarea").input_value() == "ab"
        person.press("Escape")
        assert "I can go on later" in (said := person.text()) and "I will not go on later" in said
        assert not person.events("stopped")


def test_a_finger_is_told_how_to_detect_and_an_arabic_code_line_is_mirrored(browser, server):
    with tab(browser, server, "tapper", **PHONE) as person:
        person.open()
        person.go("Anything")
        person.page.evaluate(NOTE_HINTS)
        person.page.locator(".go").tap()
        person.page.wait_for_function("told => hints.includes(told)", arg=Strings().detect_touch)
        assert "12-AB" in person.go()
        colon_x, first_x = person.page.evaluate(COLON_AND_FIRST_LETTER)
        assert colon_x < first_x
