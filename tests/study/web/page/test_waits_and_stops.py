"""The page while it waits, when it is stopped, and in a window or browser that does not suit."""

import re
import time

import pytest
from playwright.sync_api import expect

from support.browser import Tab, tab
from support.videos import write_counter
from support.web import Server, Visitor

PROTOCOL = """
format: 1
name: waits
slots: SLOTS
flow:
  - consent: "CONSENT"
  - part: pair
    task: choose
    scene: {kind: video, file: "${clip}.mp4"}
    factors: {clip: {levels: [ant, bee], paired: true}}
    sample: 1
    fixation_s: 0
    ask: {layout: side_by_side, loop: true, criteria: {calm: Calmer, near: Nearer}}
  - part: rating
    task: rate
    scene: {kind: video, file: "${clip}.mp4"}
    factors: {clip: [ant, bee]}
    fixation_s: 0
    ask: {hint: Watch, items: [{id: nice, prompt: Nice}]}
online:
  screen: {min_width_px: 900, min_height_px: 500}
  media: {width_px: 160, height_px: 90}
  exits: {finished: {code: C0FFEE}, stopped: {code: UNWELL}, unsuitable_device: {code: UNFIT}}
""".replace("CONSENT", r"Please read this.\n\n" * 40)
MESSAGES = "**/api/message"
HOLD_CLIPS = "addEventListener('ended', (event) => event.stopImmediatePropagation(), true)"
NEVER_ANSWERED = "window.fetch = () => new Promise(() => {}); null"
WIDE = {"width": 1400, "height": 900}


def serve(folder, slots=40, protocol=PROTOCOL):
    for number, name in enumerate(("ant", "bee")):
        write_counter(folder / f"{name}.mp4", rate_hz=10 + number, frames=3)
    (folder / "protocol.yaml").write_text(protocol.replace("SLOTS", str(slots)), "utf-8")
    return Server(folder / "protocol.yaml", folder / "data")


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    server = serve(tmp_path_factory.mktemp("waits"))
    yield server
    server.kill()


@pytest.fixture
def person(browser, server, request):
    name = re.sub(r"\W", "-", request.node.name)
    with tab(browser, server, name[-60:]) as person:
        yield person


def consent(person):
    person.open()
    person.press("End")
    expect(person.page.get_by_role("radio").first).to_be_in_viewport()
    person.press("1", "Enter")


def reasons(person, kind):
    """A busy machine may stall a clip of its own accord."""
    return [event["reason"] for event in person.events(kind) if event["reason"] != "stalled"]


def let_through(person, held):
    for route in held:
        route.continue_()
    person.page.unroute(MESSAGES)


def is_paused(person):
    return person.page.evaluate("document.querySelector('video').paused")


CONFIRM_AND_PRESS = """async (key) => {
  const press = (key) => {
    document.body.dispatchEvent(new KeyboardEvent("keydown", {key, bubbles: true}));
  };
  press("Enter");
  await new Promise((resolve) => setTimeout(resolve));
  const waiting = document.querySelector("main").innerText === "";
  if (key === "button") document.querySelector("#stop").click();
  else press(key);
  await new Promise((resolve) => setTimeout(resolve));
  return [waiting, document.querySelector("video").paused];
}"""
"""Confirms, and presses again while the clips still loop. In the page, so that no time passes."""


@pytest.mark.parametrize("key", ["End", "Escape", "button"])
def test_a_stop_while_the_server_hangs_halts_the_clips_and_outlasts_the_tab(person, server, key):
    consent(person)
    person.go("Calmer")
    person.press("2")
    person.page.evaluate(NEVER_ANSWERED)
    person.page.evaluate("navigator.sendBeacon = () => false; null")
    assert person.page.evaluate(CONFIRM_AND_PRESS, key) == [True, True]
    if key != "End":
        person.press("3", "Enter")
    expect(person.page.locator("main")).to_contain_text("has stopped")
    again = Tab(person.page.context, server, person.participant)
    person.page.close()
    again.open()
    assert "UNWELL" in again.text()
    assert reasons(again, "stopped") == ["stop_key"]
    assert [event["item"] for event in again.events("item")] == ["calm"]


def test_a_closing_page_delivers_its_stop_and_the_answer_before_it(person):
    consent(person)
    person.go("Calmer")
    person.press("2")
    person.page.evaluate(NEVER_ANSWERED)
    person.page.evaluate(CONFIRM_AND_PRESS, "End")
    person.page.goto("about:blank")
    for _ in range(600):
        if person.events("stopped"):
            break
        time.sleep(0.1)
    assert reasons(person, "stopped") == ["stop_key"]
    assert [event["item"] for event in person.events("item")] == ["calm"]


def test_a_hanging_server_is_explained_and_adds_no_loops(person):
    consent(person)
    person.go("Calmer")
    held = []
    person.page.route(MESSAGES, lambda route: held.append(route))
    person.page.evaluate(
        """window.seen = 0;
        document.querySelector('video').addEventListener('ended', () => {
          seen += document.querySelector('main').innerText !== '' }); null"""
    )
    person.press("1", "Enter")
    expect(person.page.get_by_role("status")).to_contain_text("Your answers are kept")
    assert is_paused(person)
    before = person.page.evaluate("seen")
    let_through(person, held)
    person.go("Nearer")
    person.press("1", "Enter")
    person.go("Nice")
    first, total = person.events("item")[0]["loops"], person.events("trial")[0]["result"]["loops"]
    assert total - first == person.page.evaluate("seen") - before


def test_end_on_a_still_page_asks_and_a_second_one_takes_it_back(person):
    consent(person)
    person.go("Nice")
    person.press("End")
    assert "Stop the session?" in person.text()
    person.press("End")
    assert "Nice" in person.text()
    assert "C0FFEE" in person.go()
    assert reasons(person, "void") == reasons(person, "stopped") == []


def test_a_lost_focus_at_the_first_rating_pauses_even_before_the_server_has_replied(person):
    consent(person)
    person.go("Nearer")
    held = []

    def hold_played(route):
        played = route.request.post_data_json["message"]["type"] == "played"
        held.append(route) if played else route.continue_()

    person.page.route(MESSAGES, hold_played)
    person.go("Nice")
    person.press("4")
    person.page.evaluate("document.hasFocus = () => false; dispatchEvent(new Event('blur'))")
    expect(person.page.locator("#hint")).to_contain_text("Loading")
    person.page.evaluate("delete document.hasFocus")
    let_through(person, held)
    person.press("Enter")
    assert "C0FFEE" in person.go()
    assert (reasons(person, "void"), person.events("trial")[1]["result"]["nice"]) == ([], 4)


def test_a_reload_in_mid_clip_is_an_interruption_and_the_same_trial_comes(person):
    # Some browsers hide a page before they say that it goes, and may still deliver its requests.
    person.page.add_init_script(
        """addEventListener('pagehide', () => {
          window.fetch = (url, {body}) => new Promise(() => navigator.sendBeacon(url, body));
          Object.defineProperty(document, 'hidden', {value: true});
          document.dispatchEvent(new Event('visibilitychange')) })"""
    )
    consent(person)
    person.go("Nearer")
    person.page.evaluate(HOLD_CLIPS)
    person.press("1", "Enter")
    person.until_clip("Watch")
    person.page.reload()
    assert "C0FFEE" in person.go()
    (void,) = (event for event in person.events("void") if event["reason"] != "stalled")
    assert (void["reason"], void["action"]) == ("interrupted", "repeat_now")


@pytest.mark.parametrize("small", [{"width": 500, "height": 640}, {"width": 1000, "height": 400}])
def test_a_small_window_is_enlarged_and_its_size_recorded(browser, server, small):
    name, enough = f"window-{small['width']}", {"width": 950, "height": 600}
    with tab(browser, server, name, viewport=small) as person:
        person.page.add_init_script(
            f"for (const [name, value] of Object.entries({WIDE})) "
            "Object.defineProperty(screen, name, {value})"
        )
        person.page.goto(person.link)
        person.press("Enter")
        assert "too small" in person.text()
        person.page.set_viewport_size(enough)
        person.begin()
        person.go("Calmer")
        person.page.set_viewport_size(small)
        person.page.get_by_text("does not count").wait_for()
        person.go("too small")
        person.page.set_viewport_size(WIDE)
        assert "C0FFEE" in person.go()
        display = person.events("sitting")[0]["display"]
        sizes = [display[f"{of}{side}_px"] for of in ("", "window_") for side in enough]
        assert (sizes, reasons(person, "void")) == ([1400, 900, 950, 600], ["small_window"])
        assert person.events("trial")[0]["presentations"][0]["window_width_px"] == 1400


def test_a_window_that_stays_small_has_an_exit(browser, server):
    with tab(browser, server, "cramped") as person:
        consent(person)
        person.go("Nearer")
        person.page.evaluate("Object.defineProperty(window, 'innerHeight', {value: 499})")
        assert "UNFIT" in person.go()
        assert reasons(person, "stopped") == ["unsuitable_device"]


@pytest.mark.parametrize(
    ("device", "suits"),
    [
        ({"width_px": 900, "height_px": 500}, True),
        ({"width_px": 899}, False),
        ({"height_px": 499}, False),
        ({"width_px": 500, "height_px": 900}, False),
        ({"width_px": 500, "height_px": 900, "touch": True}, True),
        ({"width_px": 499, "height_px": 900, "touch": True}, False),
        ({"window_width_px": 900, "window_height_px": 500}, True),
        ({"window_width_px": 899, "window_height_px": 500}, False),
        ({"window_width_px": 900, "window_height_px": 499}, False),
    ],
)
def test_both_sides_of_the_screen_and_of_the_window_count(server, device, suits):
    prompt = Visitor(server, "-".join(map(str, [*device, *device.values()])), **device).prompt
    assert prompt.get("outcome") == (None if suits else "unsuitable_device")


def test_an_ipad_on_its_side_whose_keys_have_no_time_takes_part(browser, server):
    held = {"viewport": {"width": 1180, "height": 740}, "has_touch": True, "is_mobile": True}
    with tab(browser, server, "ipad", **held) as person:
        person.page.add_init_script(
            """Object.defineProperties(screen, {width: {value: 820}, height: {value: 1180}});
            Object.defineProperty(KeyboardEvent.prototype, 'timeStamp', {value: 0})"""
        )
        person.open()
        assert "C0FFEE" in person.go()
        assert person.events("sitting")[0]["display"]["width_px"] == 1180
        assert all(trial["result"]["rt_s"] > 0 for trial in person.events("trial"))


def test_clips_that_keep_failing_end_in_the_exit_for_an_unsuitable_device(person):
    person.page.add_init_script("HTMLMediaElement.prototype.play = async () => {}")
    person.open()
    assert "UNFIT" in person.go()
    assert [event["reason"] for event in person.events("void")] == ["stalled"] * 5
    assert reasons(person, "stopped") == ["unsuitable_device"]


def test_an_old_browser_gets_its_exit_after_a_press(person, server):
    before = sorted(server.data.rglob("*"))
    person.page.add_init_script("delete AbortSignal.timeout")
    person.page.goto(person.link)
    expect(person.page.locator("main")).to_contain_text("another browser")
    assert sorted(server.data.rglob("*")) == before
    person.page.get_by_role("button", name="Continue").click()
    expect(person.page.locator("main")).to_contain_text("UNFIT")


def test_an_old_browser_shows_its_code_in_order_in_an_arabic_study(browser, tmp_path):
    text = "text: {language: ar, unsuitable_device: متصفح آخر., your_code: رمزك}"
    server = serve(tmp_path, protocol=PROTOCOL.replace("UNFIT", "12-NO") + text)
    try:
        with tab(browser, server, "old") as person:
            page = person.page
            page.add_init_script("delete AbortSignal.timeout")
            page.goto(person.link)
            page.get_by_role("button", name="Continue").click()
            expect(page.get_by_text("12-NO", exact=True)).to_have_css("direction", "ltr")
            expect(page.locator("#words")).to_have_css("direction", "rtl")
            expect(page.locator("html")).to_have_attribute("lang", "ar")
    finally:
        server.kill()


@pytest.mark.parametrize("lost", ["api/study", "static/session.js"])
def test_a_page_that_cannot_load_says_so(person, lost):
    person.page.route(f"**/{lost}", lambda route: route.abort())
    person.page.goto(person.link)
    expect(person.page.locator("main")).to_contain_text("check your connection")
    person.page.unroute(f"**/{lost}")
    if lost != "api/study":
        person.page.reload()
    assert "keep this window in front" in person.text()


def test_a_download_that_has_lost_the_network_says_so_and_goes_on(person):
    person.page.route("**/media/*", lambda route: route.abort())
    consent(person)
    expect(person.page.locator("#hint")).to_contain_text("No connection")
    person.page.unroute("**/media/*")
    person.go("Calmer")


def test_an_id_is_taken_as_recruiters_write_it_and_is_not_enough_elsewhere(browser, server):
    with tab(browser, server, "ID") as placeholder:
        placeholder.page.goto(placeholder.link)
        assert "participant ID" in placeholder.text()
    with tab(browser, server, "a+b@x%20") as owner, tab(browser, server, "a%2Bb@x") as other:
        consent(owner)
        owner.go("Nearer")
        other.open()
        assert "another" in other.go()
        assert "C0FFEE" in owner.go()
        other.open()
        assert "C0FFEE" not in other.go()
        assert reasons(owner, "void") == []


def test_a_phone_in_mid_study_is_sent_back_to_the_computer(browser, server, person):
    consent(person)
    person.go("Nearer")
    with tab(browser, server, person.participant, viewport={"width": 375, "height": 667}) as phone:
        phone.open()
        assert "computer" in phone.text()
    assert "C0FFEE" in person.go()
    assert reasons(person, "stopped") == []


def test_a_newcomer_waits_for_the_slot_of_somebody_who_closes_the_page(browser, tmp_path):
    server = serve(tmp_path, slots=1)
    try:
        with tab(browser, server, "leaver") as leaver, tab(browser, server, "next") as newcomer:
            consent(leaver)
            leaver.go("Calmer")
            newcomer.open()
            expect(newcomer.page.locator("main")).to_contain_text("Every place")
            leaver.page.goto("about:blank")
            assert "keep this window in front" in newcomer.text()
            assert "C0FFEE" in newcomer.go()
    finally:
        server.kill()
