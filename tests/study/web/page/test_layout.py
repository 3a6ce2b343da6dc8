"""What a question looks like on small screens and in other languages, and what only a page has."""

import pytest
from playwright.sync_api import expect

from camstudy.protocols.items import TIE, Choice, ChoiceOrTie, Likert, Rank, Slider
from camstudy.protocols.strings import Strings
from support.browser import tab
from support.question_page import ask, question_page
from support.sessions import write_protocol
from support.videos import write_counter
from support.web import Server

PHONE = {"viewport": {"width": 360, "height": 640}, "has_touch": True, "is_mobile": True}
LAPTOP = {"viewport": {"width": 1280, "height": 800}}
ASKED = {"id": "a", "prompt": "Wie natürlich wirkte die Bewegung?"}
FIVE = ["Überhaupt nicht", "Geringfügig", "Mittelmäßig", "Beträchtlich", "Außerordentlich"]
SEVEN = ["Uneingeschränkte Ablehnung", *FIVE, "Uneingeschränkte Zustimmung"]
ENDS = [SEVEN[0], SEVEN[-1]]
OPTIONS = {"a": "A", "b": "B", "c": "C"}
LONG = "Which of these two clips would you rather watch for an hour, without looking away? " * 3

WORDS = """() => {
  const found = [], texts = document.createTreeWalker(document.querySelector(".sheet"), 4);
  while (texts.nextNode()) {
    if (!texts.currentNode.parentElement.checkVisibility({visibilityProperty: true})) continue;
    for (const word of texts.currentNode.data.matchAll(/[\\p{L}\\d]+/gu)) {
      const range = new Range();
      range.setStart(texts.currentNode, word.index);
      range.setEnd(texts.currentNode, word.index + word[0].length);
      const {left, right, top, bottom} = range.getBoundingClientRect();
      found.push({word: word[0], lines: range.getClientRects().length, left, right, top, bottom});
    }
  }
  return found;
}"""


@pytest.fixture(scope="module")
def phone(browser):
    with question_page(browser, **PHONE) as page:
        yield page


@pytest.fixture(scope="module")
def laptop(browser):
    with question_page(browser, **LAPTOP) as page:
        yield page


def check_readable(page):
    """Every word is whole, in view without scrolling, and clear of the others."""
    words, room = page.evaluate(WORDS), page.locator("main").bounding_box()
    assert "Continue" in [one["word"] for one in words]
    for n, one in enumerate(words):
        assert one["lines"] == 1, one
        assert one["left"] >= 0 and one["right"] <= room["width"], one
        assert room["y"] <= one["top"] and one["bottom"] <= room["y"] + room["height"], one
        for other in words[:n]:
            across = min(one["right"], other["right"]) - max(one["left"], other["left"])
            down = min(one["bottom"], other["bottom"]) - max(one["top"], other["top"])
            assert across <= 0 or down <= 2, (one, other)


@pytest.mark.parametrize("device", ["phone", "laptop"])
@pytest.mark.parametrize(
    "item",
    [
        Likert(**ASKED, points=7, labels=SEVEN),
        Likert(**ASKED, points=5, labels=FIVE),
        Likert(**ASKED, points=7, labels=ENDS),
        Likert(**ASKED, points=11, lowest=0, labels=ENDS),
        Likert(**ASKED, points=21, lowest=-10, labels=ENDS),
        Slider(**ASKED, type="slider", labels=FIVE),
        Slider(**ASKED, type="slider", labels=ENDS),
    ],
    ids=lambda item: f"{item.type}-{len(item.values())}-{len(item.labels)}",
)
def test_long_labels_stay_whole_and_continue_stays_in_view(request, device, item):
    ask(page := request.getfixturevalue(device), item)
    check_readable(page)


@pytest.mark.parametrize("device", ["phone", "laptop"])
def test_a_long_question_under_clips_has_its_room_from_the_start(request, device):
    page, options = request.getfixturevalue(device), {"a": "Left", "b": "Right", TIE: "Cannot tell"}
    ask(page, ChoiceOrTie(id="a", type="choice", prompt=LONG, options=options), under_clips=True)
    check_readable(page)
    assert page.locator("#stage").bounding_box() == page.evaluate("stageBefore")
    assert len({one.bounding_box()["y"] for one in page.get_by_role("radio").all()}) == 1


def test_a_finger_has_large_targets_and_is_told_what_to_do(phone):
    ask(phone, Likert(**ASKED, points=21), trial="1.1")
    for button in phone.locator("button:visible").all():
        box = button.bounding_box()
        assert min(box["width"], box["height"]) >= 43, button.inner_text()
    for item, told in (
        (Rank(**ASKED, type="rank", options=OPTIONS), Strings().rank_touch),
        (Slider(**ASKED, type="slider"), Strings().slider_touch),
    ):
        ask(phone, item)
        assert phone.locator("#hint").inner_text() == told


def swipe(page, x, y, right, down):
    devtools = page.context.new_cdp_session(page)
    for n, kind in enumerate(["touchStart", *["touchMove"] * 5]):
        point = {"x": x + right * n / 5, "y": y + down * n / 5}
        devtools.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": [point]})
    devtools.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})


@pytest.mark.parametrize("prompt", ["Short", LONG * 4], ids=["still", "scrolling"])
def test_a_finger_that_scrolls_across_a_slider_leaves_it(phone, prompt):
    ask(phone, Slider(id="a", type="slider", prompt=prompt, max=10, required=False))
    slider, track = phone.get_by_role("slider"), phone.locator(".track")
    track.tap()
    expect(slider).to_have_attribute("aria-valuetext", "5")
    box = track.bounding_box()
    swipe(phone, box["x"] + 0.1 * box["width"], box["y"] + 10, 0.5 * box["width"], 4)
    expect(slider).to_have_attribute("aria-valuetext", "6")
    swipe(phone, box["x"] + 0.9 * box["width"], box["y"] + 10, 6, 60)
    assert slider.get_attribute("aria-valuetext") == "6"
    phone.get_by_role("button", name="Clear").dispatch_event("click")
    expect(slider).to_have_attribute("aria-valuetext", "No answer yet")


@pytest.mark.parametrize(
    ("item", "keys", "value"),
    [
        (Choice(**ASKED, type="choice", options=OPTIONS), "Tab Enter Enter", 0),
        (Choice(**ASKED, type="choice", options=OPTIONS), "Tab Space Tab Enter", 0),
        (Likert(**ASKED), "Tab Space Enter", 1),
        (Rank(**ASKED, type="rank", options=OPTIONS), "Tab Tab Enter Enter 1 Enter", [1, 2, 0]),
        (Rank(**ASKED, type="rank", options=OPTIONS), "Tab Tab Tab Space 2 1 Enter", [2, 1, 0]),
        (
            Choice(**ASKED, type="choice", options=OPTIONS, several=True),
            "Tab Space Tab Tab Enter Tab Enter",
            [0, 2],
        ),
        (Slider(**ASKED, type="slider"), "3 End Enter", 100),
    ],
)
def test_tab_reaches_an_option_and_enter_or_space_picks_it(laptop, item, keys, value):
    ask(laptop, item, trial="1.1")
    for key in keys.split():
        laptop.keyboard.press(key)
    assert laptop.evaluate("answer.value") == value
    assert "space" not in laptop.evaluate("logged()")


def test_space_shows_that_a_break_will_follow(laptop):
    ask(laptop, Likert(**ASKED), trial="2.1")
    laptop.keyboard.press("Space")
    expect(laptop.get_by_role("button", name=Strings().break_asked)).to_be_visible()


def test_arabic_options_are_mirrored_but_a_pair_keeps_its_sides(laptop):
    ask(
        laptop,
        Choice(**ASKED, type="choice", options=["أبدًا", "نادرًا", "أحيانًا", "غالبًا", "دائمًا"]),
    )
    key, label = (laptop.locator(part).first.bounding_box() for part in ("kbd", ".label"))
    assert label["x"] < key["x"]
    ask(laptop, Choice(**ASKED, type="choice", options=["يسار", "يمين"]))
    left, right = (one.bounding_box() for one in laptop.get_by_role("radio").all())
    assert left["x"] < right["x"]


def test_the_sickness_question_is_translated_with_the_other_strings(browser, tmp_path):
    head = """\
    text: {sickness_prompt: "Ist Ihnen übel?", sickness_low: Gar nicht, sickness_high: Sehr}
    safety: {sickness: {every: 1}}
    online: {media: {width_px: 64, height_px: 36}}
    """
    flow = """\
    - part: p
      task: rate
      scene: {kind: video, file: a.mp4}
      repeats: 2
      ask: {items: [{id: a, prompt: A}]}
    """
    write_counter(tmp_path / "a.mp4", rate_hz=10, frames=2)
    server = Server(write_protocol(tmp_path, flow, head), tmp_path / "data")
    try:
        with tab(browser, server, "de") as person:
            person.open()
            said = person.go("Ist Ihnen übel?")
            assert "Gar nicht" in said and "Sehr" in said
    finally:
        server.kill()
