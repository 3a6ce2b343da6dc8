"""Real browsers, and a person who sits at the participant's page in one."""

import shutil
from contextlib import contextmanager

import pytest
from playwright.sync_api import expect, sync_playwright

PATIENCE_MS = 60_000
CHROMIUM_NAMES = "chromium", "chromium-browser", "google-chrome"
CHROMIUM_FLAGS = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]
"""With these, Chromium contacts nothing but the test's own server."""
FIREFOX_SETTINGS = {"network.dns.disabled": True, "network.trr.mode": 5}
DESKTOP = {"viewport": {"width": 1024, "height": 640}}
PHONE = {"viewport": {"width": 375, "height": 667}, "has_touch": True, "is_mobile": True}

expect.set_options(timeout=PATIENCE_MS)


def _program(*names):
    return next(filter(None, map(shutil.which, names)), None) or pytest.skip(f"needs {names[0]}")


def driving_browsers():
    """Skips before Playwright starts, which it cannot under Wine, where there is no browser."""
    _program(*CHROMIUM_NAMES)
    return sync_playwright()


def chromium(playwright):
    program = _program(*CHROMIUM_NAMES)
    return playwright.chromium.launch(executable_path=program, args=CHROMIUM_FLAGS)


def firefox(playwright):
    """The system's own Firefox, driven through WebDriver BiDi."""
    return playwright.firefox.launch(
        channel="moz-firefox",
        executable_path=_program("firefox-esr", "firefox"),
        firefox_user_prefs=FIREFOX_SETTINGS,
    )


@contextmanager
def tab(browser, server, participant, **device):
    """A person at a browser of their own. The page must raise no error that was not expected."""
    context = browser.new_context(**(device or DESKTOP))
    context.set_default_timeout(PATIENCE_MS)
    try:
        yield (person := Tab(context, server, participant))
        assert person.errors == []
    finally:
        context.close()


class Tab:
    """Reads the page as a person would, and acts on a screen only once it takes presses."""

    def __init__(self, context, server, participant):
        self.page, self.server, self.code, self.errors = context.new_page(), server, None, []
        self.participant = participant
        self.link = f"http://127.0.0.1:{server.port}/?participant={participant}"
        self.page.on("pageerror", lambda error: self.errors.append(error.message))
        self.page.on("console", self._log)

    def _log(self, message):
        if "Content Security Policy" in message.text:
            self.errors.append(message.text)

    def open(self):
        """Follow the link, and go past the first screen."""
        self.page.goto(self.link)
        self.begin()

    def begin(self):
        self.text()
        with self.page.expect_response("**/api/hello") as hello:
            self.press("Enter")
        self.code = hello.value.json()["token"].split(".")[0] or self.code

    def text(self):
        """What the screen says, once it takes presses."""
        said = "() => document.querySelector('main[data-ready]')?.innerText"
        return self.page.wait_for_function(said).json_value()

    def press(self, *keys):
        self.text()
        for key in keys:
            self.page.keyboard.press(key)

    def until_clip(self, hint):
        """Wait until the clip with this hint is well under way."""
        self.page.wait_for_function(
            "hint => document.querySelector('#hint').innerText.includes(hint)"
            " && document.querySelector('video').currentTime > 0.2",
            arg=hint,
        )

    def go(self, until=None, option="1"):
        """Answer by keyboard until a screen says `until`, or to the end. Gives that screen."""
        for _ in range(200):
            text = self.text()
            if until and until in text:
                return text
            if self.page.locator("[data-ready=last]").count():
                assert until is None, text
                return text
            if self.page.locator(".entry").count():
                self.page.keyboard.type("30")
                if self.page.locator("textarea").count():
                    self.press("Tab")
            elif ranked := self.page.locator(".ranking button").count():
                self.press(*map(str, range(1, ranked + 1)))
            elif self.page.locator(".options, .slider").count():
                self.press(option)
            self.press("Enter")
        raise AssertionError(f"the session does not get past: {text}")

    def events(self, kind=None):
        return self.server.events(self.code, kind)
