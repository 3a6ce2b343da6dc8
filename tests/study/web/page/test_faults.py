"""What goes wrong in online studies, made to happen to the page in Chromium."""

import re
import sys

import pytest
from playwright.sync_api import expect

from camstudy.participants.storage.recruits import Recruits
from support.browser import DESKTOP, PHONE, Tab, tab
from support.videos import ffmpeg
from support.web import Server

PROTOCOL = """
format: 1
name: faults
slots: SLOTS
flow:
  - consent: I agree.
  - part: pairs
    task: choose
    scene: {kind: video, file: "${clip}.mp4"}
    sound: {track: true}
    fixation_s: 0
    on_void: repeat_now
    factors: {clip: {levels: [ant, bee], paired: true}}
    ask: {layout: side_by_side, prompt: Which is calmer}
online:
  hold_min: HOLD
  screen: {min_width_px: 800, fullscreen: true}
  media: {width_px: 160, height_px: 90}
  exits:
    finished: {code: C0FFEE}
    refused: {code: N0PE, url: "http://127.0.0.1:1/back?id=${id}"}
    stopped: {code: UNWELL}
"""
QUESTION = "Which is calmer"
VOIDED = "does not count"


def serve(folder, slots=40, hold_min=45):
    for name, picture in (("ant", "testsrc"), ("bee", "smptebars")):
        source = f"{picture}=size=64x36:rate=10:duration=0.3"
        inputs = "-f", "lavfi", "-i", source, "-f", "lavfi", "-i", "sine=duration=0.3"
        ffmpeg(*inputs, "-pix_fmt", "yuv420p", folder / f"{name}.mp4")
    text = PROTOCOL.replace("SLOTS", str(slots)).replace("HOLD", str(hold_min))
    (folder / "protocol.yaml").write_text(text)
    return Server(folder / "protocol.yaml", folder / "data")


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    server = serve(tmp_path_factory.mktemp("faults"))
    yield server
    server.kill()


@pytest.fixture
def person(browser, server, request):
    with tab(browser, server, request.node.name[5:60]) as person:
        yield person


def choices(person):
    return [event["result"]["chose_first"] for event in person.events("trial")]


def voids(person):
    """A busy machine may stall a clip of its own accord."""
    return [event["reason"] for event in person.events("void") if event["reason"] != "stalled"]


def expect_offline(person):
    expect(person.page.get_by_role("status")).to_contain_text("Your answers are kept")


@pytest.mark.skipif(sys.platform != "linux", reason="needs Linux")
def test_no_code_is_shown_while_the_disk_is_full(person, server):
    from resource import RLIM_INFINITY, RLIMIT_FSIZE, prlimit

    person.open()
    person.go(QUESTION)
    person.press("1", "Enter")
    person.go(QUESTION)
    journal = next(server.data.glob(f"sessions/*/{person.code}/journal.jsonl"))
    prlimit(server.process.pid, RLIMIT_FSIZE, (journal.stat().st_size, RLIM_INFINITY))
    try:
        person.press("2", "Enter")
        expect_offline(person)
        assert "C0FFEE" not in person.page.content()
        assert choices(person) == [1]
    finally:
        prlimit(server.process.pid, RLIMIT_FSIZE, (RLIM_INFINITY, RLIM_INFINITY))
    assert "C0FFEE" in person.text()
    assert (choices(person), voids(person)) == ([1, 0], [])


def test_a_reload_back_and_a_closed_tab_void_the_trial_and_resume_at_it(person, server):
    person.open()
    person.go(QUESTION)
    person.page.reload()
    person.begin()
    assert "Welcome back" in person.text()
    person.go(QUESTION)
    person.page.go_back()
    person.page.go_forward()
    person.go(QUESTION)
    again = Tab(person.page.context, server, person.participant)
    person.page.close()
    again.open()
    assert "C0FFEE" in again.go()
    assert len(voids(again)) == 3
    first = again.events("trial")[0]
    assert {event["step"] for event in again.events("void")[:3]} == {first["step"]}
    assert choices(again) == [1, 1]


def test_an_answer_outlasts_a_lost_connection_a_reload_and_a_restart(person, server):
    person.open()
    person.go(QUESTION)
    person.page.route("**/api/message", lambda route: route.abort())
    person.press("2", "Enter")
    expect_offline(person)
    person.page.reload()
    person.page.unroute("**/api/message")
    person.go(QUESTION)
    assert choices(person) == [0]
    server.kill()
    try:
        person.press("1", "Enter")
        expect_offline(person)
    finally:
        server.start()
    assert "C0FFEE" in person.text()
    assert (choices(person), voids(person)) == ([0, 1], [])
    assert person.page.evaluate("Object.keys(localStorage)") == ["camstudy-key /"]


def test_a_message_whose_reply_is_lost_is_sent_again_and_counts_once(person):
    seen = []

    def lose_first_reply(route):
        reply, body = route.fetch(), route.request.post_data
        route.fulfill(response=reply) if body in seen else route.abort()
        seen.append(body)

    person.page.route("**/api/message", lose_first_reply)
    person.open()
    assert "C0FFEE" in person.go()
    assert len(seen) >= 2 * len(set(seen)) >= 10
    assert (choices(person), len(person.events("consent"))) == ([1, 1], 1)


def test_a_second_tab_takes_over_and_the_first_is_told(person, server):
    person.open()
    second = Tab(person.page.context, server, person.participant)
    second.open()
    person.press("2", "Enter")
    assert "another tab" in person.text()
    assert "C0FFEE" in second.go()
    assert [event["given"] for event in second.events("consent")] == [True]


def test_a_slot_comes_after_the_device_check_and_consent_and_lapses(browser, tmp_path):
    server = serve(tmp_path, slots=1, hold_min=0.02)
    try:
        with tab(browser, server, "phone", **PHONE) as phone:
            phone.open()
            assert "larger screen" in phone.text()
            assert phone.events("slot") == []
        with tab(browser, server, "silent") as silent, tab(browser, server, "next") as other:
            silent.open()
            assert not list(server.data.glob(f"sessions/*/{silent.code}"))
            silent.press("1", "Enter")
            silent.go(QUESTION)
            for _ in range(30):
                other.open()
                if "C0FFEE" in other.go():
                    break
            # Whoever had to wait for the slot got a code only when the page asked again.
            other.code = Recruits(server.data).code_of("next", False)
            assert "C0FFEE" in silent.go()
            for person in silent, other:
                assert (person.events("slot")[0]["slot"], choices(person)) == (1, [1, 1])
    finally:
        server.kill()


def test_a_preview_that_runs_the_page_makes_no_record(person, server):
    before = sorted(server.data.rglob("*"))
    person.page.goto(person.link)
    person.text()
    person.page.goto(person.link.split("?")[0] + "?participant={{%PROLIFIC_PID%}}")
    assert "lacks your participant ID" in person.text()
    assert sorted(server.data.rglob("*")) == before


def test_the_first_screen_asks_for_sound(person):
    person.page.goto(person.link)
    assert "This study has sound" in person.text()


def test_a_trial_waits_for_one_whole_file_with_both_pictures_and_sound(person):
    waiting, hosts = [], set()
    person.page.on("request", lambda request: hosts.add(re.findall(r"//([^:/]*)", request.url)[0]))
    person.page.route("**/media/*", lambda route: waiting.append(route))
    person.open()
    person.press("1", "Enter")
    expect(person.page.locator("main")).to_contain_text("Loading")
    waiting[0].abort()
    with person.page.expect_request(waiting[0].request.url):
        assert person.page.evaluate("document.querySelector('video').src") == ""
    person.page.unroute("**/media/*")
    person.go(QUESTION)
    (video,) = person.page.locator("video").all()
    assert video.evaluate("video => !video.muted && video.webkitAudioDecodedByteCount > 0")
    assert person.page.locator(".tile").all_inner_texts() == ["Left", "Right"]
    # The next trial's clip is in the page already.
    person.page.wait_for_function(
        "() => performance.getEntriesByType('resource')"
        ".filter((one) => one.name.includes('/media/') && one.decodedBodySize).length === 2"
    )
    person.page.route("**/media/*", lambda route: route.abort())
    assert "C0FFEE" in person.go()
    left, right = person.events("trial")[0]["presentations"]
    assert (left["media"], left["onset_s"]) == (right["media"], right["onset_s"])
    assert hosts == {"127.0.0.1"}


def test_each_disturbance_voids_the_trial_with_its_reason(person):
    page = person.page

    def disturb(script):
        person.go(QUESTION)
        page.evaluate(script)
        page.get_by_text(VOIDED).wait_for()

    def at_next_play(script):
        page.evaluate(f"video.play = () => {{ delete video.play; return {script} }}; null")
        person.press("Enter")
        assert VOIDED in person.text()

    person.open()
    page.evaluate("window.video = document.querySelector('video')")
    # A headless page is always visible and always has the focus, so those two are acted.
    disturb(
        "Object.defineProperty(document, 'hidden', {value: true, configurable: true});"
        "document.dispatchEvent(new Event('visibilitychange')); delete document.hidden"
    )
    disturb("document.hasFocus = () => false; dispatchEvent(new Event('blur'))")
    assert "keep this window in front" in person.text()
    page.evaluate("delete document.hasFocus")
    disturb("document.exitFullscreen()")
    assert "runs in full screen" in person.text()
    at_next_play("Promise.reject(new DOMException('No sound allowed', 'NotAllowedError'))")
    assert page.evaluate("document.fullscreenElement !== null")
    at_next_play("video.play().then(() => { video.currentTime = 0.1; video.playbackRate = 0 })")
    stall = person.events("void")[-1]
    assert (stall["reason"], stall["seen"]) == ("stalled", True)
    page.evaluate(
        "let count = 0; video.getVideoPlaybackQuality = () => ({droppedVideoFrames: count += 3}); 0"
    )
    assert "C0FFEE" in person.go()
    assert voids(person) == ["hidden", "focus_lost", "left_fullscreen", "media_error"]
    assert person.events("trial")[0]["presentations"][0]["late_frames"] == 3
    assert "No sound allowed" in person.events("browser_error")[0]["text"]
    assert len(person.errors) == 1
    person.errors.clear()


def test_a_damaged_clip_voids_its_trial_and_errors_go_into_the_journal(person, server):
    def damage(route):
        clip = server.data / "media/clips" / route.request.url.split("/")[-1]
        route.fulfill(body=bytes(clip.stat().st_size))

    person.page.route("**/media/*", damage, times=1)
    person.open()
    person.go(VOIDED)
    with person.page.expect_response("**/api/message"):
        person.page.evaluate("setTimeout(() => { throw new Error(`At ${location.href}`) })")
    assert "C0FFEE" in person.go()
    assert voids(person) == ["media_error"]
    texts = [event["text"] for event in person.events("browser_error")]
    assert ".mp4" in texts[0]
    assert any(text.startswith("Error: At /") for text in texts)
    assert person.participant not in "".join(texts)
    person.errors.clear()


def test_a_response_time_runs_from_the_presented_frame_and_waits_for_no_server(person):
    held = []

    def hold_played(route):
        played = route.request.post_data_json["message"]["type"] == "played"
        held.append(route) if played else route.continue_()

    person.open()
    person.page.route("**/api/message", hold_played)
    person.page.evaluate(
        """const main = document.querySelector('main'), at = (window.at = {});
        const stamp = (name) => new MutationObserver(() => { at[name] = performance.now() });
        stamp('drawn').observe(main, {childList: true});
        stamp('ready').observe(main, {attributes: true});
        addEventListener('keydown', (event) => { at.key = event.timeStamp })"""
    )
    person.go(QUESTION)
    person.page.wait_for_timeout(200)
    person.press("1")
    at = person.page.evaluate("at")
    person.press("Enter")
    held[-1].continue_()
    person.page.unroute("**/api/message")
    person.go(QUESTION)
    rt_ms = 1000 * person.events("trial")[0]["result"]["rt_s"]
    assert at["key"] - at["ready"] - 1 <= rt_ms < at["key"] - at["drawn"]
    assert person.events("sitting")[0]["display"]["clock"] == "browser"


def test_the_last_page_shows_the_code_and_sends_people_on(person):
    person.page.route("**/back?*", lambda route: route.fulfill(body="Back at the recruiter"))
    person.page.clock.install()
    person.open()
    person.press("2", "Enter")
    assert "N0PE" in person.text()
    person.page.clock.fast_forward(5000)
    person.page.wait_for_url(f"**/back?id={person.participant}")


def test_people_stop_for_now_or_for_good(person):
    person.open()
    person.go(QUESTION)
    person.press("Escape")
    person.press("2", "Enter")
    assert "open the link again" in person.text()
    person.open()
    person.go(QUESTION)
    person.press("End")
    person.press("3", "Enter")
    assert "UNWELL" in person.text()
    assert [event["reason"] for event in person.events("stopped")] == ["escape", "stop_key"]
    assert voids(person) == ["stopped", "stopped"]


@pytest.mark.parametrize("way", ["click", "tap"])
def test_a_pointer_alone_asks_for_a_break_and_stops_for_good_during_a_clip(browser, server, way):
    with tab(browser, server, way, **DESKTOP, has_touch=way == "tap") as person:
        page, held = person.page, []

        def point(name, role="button"):
            getattr(page.get_by_role(role, name=name), way)()

        def choose(name):
            person.text()
            point(name, "radio")
            point("Continue")

        page.route("**/media/*", lambda route: held.append(route))
        person.open()
        choose("I agree")
        expect(page.locator("main")).to_contain_text("Loading")
        point("Break")
        page.unroute("**/media/*")
        person.go(QUESTION)
        choose("Left")
        assert "Rest for as long as you like" in person.text()
        # The next clip never ends, and never stalls.
        page.evaluate(
            """const video = document.querySelector('video');
            Object.defineProperty(video, 'ended', {value: true});
            video.play = async () => {}; null"""
        )
        point("Continue")
        expect(page.locator("body")).to_have_attribute("data-view", "clip")
        expect(page.get_by_role("button", name="Break", pressed=False)).to_be_visible()
        if way == "click":
            page.keyboard.press("x")
            expect(page.locator("#stop")).to_be_hidden()
            expect(page.locator("body")).to_have_css("cursor", "none")
            page.mouse.move(100, 100, steps=2)
            expect(page.locator("body")).to_have_css("cursor", "auto")
        point("Stop")
        choose("End it for good")
        assert "UNWELL" in person.text()
        assert [event["reason"] for event in person.events("stopped")] == ["stop_key"]


def test_a_clip_that_fails_twice_says_what_to_do(person):
    person.page.route("**/media/*", lambda route: route.fulfill(status=404))
    person.open()
    assert "tell the researcher" not in person.go(VOIDED)
    person.press("Enter")
    assert "tell the researcher" in person.text()
    person.page.unroute("**/media/*")
    assert "C0FFEE" in person.go()
    person.errors.clear()
