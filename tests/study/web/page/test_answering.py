"""Every kind of screen, answered with each kind of device in Chromium, and by keys in Firefox."""

import shutil
from pathlib import Path

import pytest
from playwright.sync_api import expect

from support.browser import DESKTOP, PHONE, firefox, tab
from support.game_pad import GAME_PAD
from support.videos import write_counter
from support.web import Server

ANSWERS = [30, "yearly", 5, 2, -3, 7.5, ["games", "books", "films"], "<i>Fun</i>"]


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    folder = tmp_path_factory.mktemp("screens")
    for number, name in enumerate(("ant", "bee", "cat", "dog")):
        write_counter(folder / f"{name}.mp4", rate_hz=10 + number, frames=4)
    protocol = shutil.copy(Path(__file__).with_name("every-screen.yaml"), folder)
    server = Server(protocol, folder / "data")
    yield server
    server.kill()


def answers(person):
    return [event["value"] for event in person.events("answer")]


def check_trials(person, device):
    """The tie and then the right one were chosen, the clips ranked D B A C, and a change seen."""
    pair, order, change = person.events("trial")
    assert (pair["result"]["smooth"], pair["result"]["near"]) == ("tie", pair["levels"]["second"])
    shown = [one["role"] for one in order["presentations"]]
    assert order["result"]["rank"] == " > ".join(shown[i] for i in (3, 1, 0, 2))
    assert (change["result"]["response"], len(change["result"]["presses_s"])) == (1, 1)
    assert [trial["input"] for trial in (pair, order, change)] == [device] * 3
    for trial in pair, order, change:
        assert trial["presentations"][0]["duration_s"] > 0.39


def sit_by_keys(person):
    person.open()
    assert "<b>This is text</b>, and so is <img src=x>." in person.text()
    person.press("1", "Enter")
    for typed, problem in (("", "answer"), ("x", "a number"), ("12", "is 18"), ("20,5", "whole")):
        person.press(*typed, "Enter")
        assert problem in person.page.locator("[role=alert]").inner_text()
        person.press(*["Backspace"] * len(typed))
    person.press("2", "9", "ArrowUp", "Enter")
    person.press("ArrowDown", "ArrowDown", "Enter")
    person.press("ArrowRight", "ArrowRight", "Enter")
    person.press("2", "Escape")
    assert "Stop the session?" in person.text()
    person.press("Escape")
    person.press("Enter")
    person.press("-", "3", "Enter")
    person.press("7", ".", "5", "Enter")
    person.press("1", "Backspace", "2", "Enter")
    assert "a place" in person.page.locator("[role=alert]").inner_text()
    person.press("3", "1", "Enter")
    person.press(*"<i>Fun</i>", "Tab", "Enter")
    person.go("smoother")
    person.press("1", "0", "Enter")
    person.press("2", "Space", "Enter")
    person.go("Rest for as long as you like")
    person.go("Rank the clips")
    person.press("4", "2", "1", "3", "Enter")
    person.go("see a change")
    person.press("Enter")
    person.until_clip("at a change")
    person.page.keyboard.press("Enter")
    assert "C0FFEE" in person.text()
    assert answers(person) == ANSWERS
    check_trials(person, "keyboard")
    assert person.events("trial")[0]["result"]["changes"] == 1


def test_by_keyboard(browser, server):
    with tab(browser, server, "keys") as person:
        sit_by_keys(person)


def test_in_firefox(playwright, server):
    with firefox(playwright) as browser, tab(browser, server, "firefox") as person:
        sit_by_keys(person)
        assert person.events("sitting")[0]["display"]["browser"].startswith("Firefox ")


@pytest.mark.parametrize(("device", "screen"), [("mouse", DESKTOP), ("touch", PHONE)])
def test_by_pointing_at_what_a_screen_reader_would_name(browser, server, device, screen):
    with tab(browser, server, device, **screen) as person:
        page = person.page

        def point(target, **where):
            person.text()
            assert page.evaluate("document.querySelector('main').scrollWidth <= innerWidth"), (
                "the page is wider than the screen"
            )
            (target.tap if device == "touch" else target.click)(**where)

        def go_on(*names, role="radio"):
            for name in names:
                point(page.get_by_role(role, name=name, exact=True))
            point(page.get_by_role("button", name="Continue"))

        person.open()
        point(page.get_by_role("button", name="Stop"))
        go_on("No, go on")
        go_on("I agree to take part")
        page.get_by_role("textbox", name="How old are you?").fill("30")
        go_on()
        expect(page.get_by_role("radiogroup", name="How often do you play")).to_be_visible()
        point(page.get_by_role("radio", name="A few times a year"))
        expect(page.get_by_role("radio", checked=True)).to_have_accessible_name(
            "A few times a year"
        )
        go_on()
        go_on("5")
        go_on("2 Disagree")
        go_on("-3")
        slider = page.get_by_role("slider", name="How much effort")
        expect(slider).to_have_attribute("aria-valuetext", "No answer yet")
        track = page.locator(".track")
        point(track, position={"x": 0.75 * track.bounding_box()["width"], "y": 5})
        expect(slider).to_have_attribute("aria-valuetext", "7.5")
        go_on()
        go_on("films", "films, place 1", "games", "books", "films", role="button")
        point(box := page.get_by_role("textbox", name="Why"))
        box.fill("<i>Fun</i>")
        go_on()
        person.go("smoother")
        point(page.get_by_role("button", name="Break", pressed=False))
        go_on("Cannot tell")
        point(page.locator(".tile", has_text="Right"))
        expect(page.get_by_role("button", name="Break", pressed=True)).to_be_visible()
        go_on()
        assert "Rest for as long as you like" in person.text()
        person.go("Rank the clips")
        for label in "DBAC":
            point(page.locator(".tile", has_text=label))
        go_on()
        person.go("see a change")
        go_on()
        person.until_clip("at a change")
        (page.touchscreen.tap if device == "touch" else page.mouse.click)(200, 200)
        assert "C0FFEE" in person.text()
        assert answers(person) == ANSWERS
        check_trials(person, device)
        assert len(person.events("rest")) == 1


def test_by_game_pad(browser, server):
    with tab(browser, server, "pad") as person:
        person.page.add_init_script(GAME_PAD)

        def use(*moves):
            person.text()
            person.page.evaluate("moves => use(moves)", list(moves))

        person.open()
        person.page.evaluate("plug(true)")
        use(2, 0)
        use("up", "right", "up", "up", 0)
        use(13, 13, 7)
        assert "pull the trigger" in person.page.locator("#hint").inner_text()
        use("right", "right", 0)
        use(1, 0)
        use(*["left"] * 4, 0)
        use("right", "up", "up", "right", 0)
        use("down", "down", 0, 0, 0, 0)
        use(0)
        person.go("smoother")
        use(3, 2, 0)
        person.go("nearer")
        use(2, 0)
        assert "Rest for as long as you like" in person.text()
        person.go("Rank the clips")
        use("right")
        person.page.evaluate("plug(false)")
        person.page.get_by_text("does not count").wait_for()
        assert answers(person) == [*ANSWERS[:-1], None]
        assert person.events("void")[-1]["reason"] == "unplugged"
