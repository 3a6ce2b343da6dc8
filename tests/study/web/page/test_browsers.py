"""A whole session, with every step, question type and task, in each of the three engines."""

import random

import pytest

from support.browser import firefox
from support.page_sitter import PageSitter, write_study
from support.web import Server
from support.webkit import webkit


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    folder = tmp_path_factory.mktemp("browsers")
    server = Server(write_study(folder), folder / "data")
    yield server
    server.kill()


def sit(page, server, browser_name):
    person = PageSitter(page, server, browser_name, random.Random(browser_name))
    person.sit()
    events = person.check_records()
    (sitting,) = (event for event in events if event["event"] == "sitting")
    assert sitting["display"]["browser"].startswith(browser_name)
    assert not [event for event in events if event["event"] == "browser_error"]
    shown = [one for e in events if e["event"] == "trial" for one in e["presentations"]]
    assert min(one["duration_s"] for one in shown) > 0.24


def test_in_chromium(browser, server):
    with browser.new_context() as context:
        sit(context.new_page(), server, "Chrome")


def test_in_firefox(playwright, server):
    with firefox(playwright) as browser:
        sit(browser.new_page(), server, "Firefox")


def test_in_webkit(server, tmp_path):
    with webkit(tmp_path) as page:
        sit(page, server, "Safari")
