"""Interrupts the participant's page in Chromium: at every prompt, and in every way.

One session meets each prompt with one interruption. The ways rotate from session to session, so
that as many sessions as there are ways meet every pair.
"""

import argparse
import random
import re
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

from support.browser import DESKTOP, PATIENCE_MS, chromium, driving_browsers
from support.page_sitter import QUESTIONS, PageSitter, write_study
from support.web_soak import ForkedServer

MESSAGES = "**/api/message"
PAGES = ["instructions", "break", "ready", "reveal", "resumed", "voided", "shown_again"]
CLIPS = ["see_ant", "see_bee", "see_pair", "see_three", "see_rated", "see_explored", "detect"]
PROMPTS = [*QUESTIONS, *PAGES, *CLIPS]
TIMED = {*CLIPS, "name_ant", "name_bee", "smooth", "best"}
"""Where the manual says that Escape voids the trial."""
WAYS = [
    "reload", "closed_tab", "second_tab", "lost_reply", "restart", "edited_protocol", "escape",
    "stop_for_now", "reload_before_delivery", "reload_after_lost_reply",
]  # fmt: skip


def is_reply(request):
    return request.url.endswith("api/message") and "id" in request.post_data_json["message"]


class InterruptedSitter(PageSitter):
    """Each method that `WAYS` names interrupts the prompt that is on the screen."""

    holding = True

    def __init__(self, context, server, seed, turn):
        self.context, self.errors, self.done = context, [], []
        chance = random.Random(f"{seed} {turn}")
        super().__init__(self.new_tab(), server, f"person-{seed}-{turn}", chance)
        order = random.Random(seed).sample(PROMPTS, len(PROMPTS))
        self.plan = {name: WAYS[(n + turn) % len(WAYS)] for n, name in enumerate(order)}

    def new_tab(self):
        page = self.context.new_page()
        page.on("pageerror", lambda error: self.errors.append(error.message))
        return page

    def meet(self, name):
        # Two pages only follow an interruption. Bring them about while that is still possible.
        if name == "note" and "shown_again" in self.plan:
            self.reload(name)
        elif name == "detect" and "voided" in self.plan:
            self.escape(name)
        elif way := self.plan.pop(name, None):
            self.done.append((name, way))
            getattr(self, way)(name)
        else:
            self.reply(name)

    def reload(self, name):
        self.page.reload()

    def closed_tab(self, name):
        old, self.page = self.page, self.new_tab()
        old.close()
        self.page.goto(self.link)

    def second_tab(self, name):
        """The first tab stays open, and what is done there afterwards counts for nothing."""
        old, new, at_clip = self.page, self.new_tab(), self.at_clip
        self.page = new
        new.goto(self.link)
        self.reply(self.look()[0])
        self.look()
        if name != "consent":  # Before consent neither tab has a session.
            self.page, self.at_clip = old, at_clip
            self.reply(name, remember=False)
            old.get_by_text("another tab").wait_for()
        old.close()
        self.page = new

    def _reply_in_vain(self, name, delivered, times):
        """Reply, but let the message or else its acknowledgement get lost."""
        lost = []

        def lose(route):
            if not is_reply(route.request) or len(lost) >= times:
                return route.continue_()
            if delivered:
                route.fetch()
            lost.append(route.request)
            return route.abort()

        self.page.route(MESSAGES, lose)
        with self.page.expect_event("requestfailed", is_reply):
            self.reply(name)

    def lost_reply(self, name):
        self._reply_in_vain(name, delivered=True, times=1)
        self._unnoticed(name)
        self.page.unroute(MESSAGES)

    def reload_before_delivery(self, name, delivered=False):
        self._reply_in_vain(name, delivered, times=1000)
        self.page.goto("about:blank")
        self.page.unroute_all(behavior="wait")
        self.page.goto(self.link)

    def reload_after_lost_reply(self, name):
        self.reload_before_delivery(name, delivered=True)

    def restart(self, name):
        self.server.restart()
        self.reply(name)
        self._unnoticed(name)
        wait_for(self.server)

    def edited_protocol(self, name):
        text = self.server.protocol.read_text("utf-8")
        edited = re.sub(r"(?<=Edition )\d+", lambda number: str(int(number[0]) + 1), text)
        self.server.protocol.write_text(edited, "utf-8")
        self.restart(name)

    def _unnoticed(self, name):
        following = self.look()[0]
        assert following not in ("resumed", "welcome"), f"`{following}` came after `{name}`"

    def _answer_escape(self, option):
        self.press("Escape")
        assert "Stop the session?" in self.look()[1]
        self.page.evaluate("clips.held = false")
        self.press(option, "Enter")

    def escape(self, name):
        self._answer_escape("1")
        expected = ("voided", "shown_again") if name in TIMED else (name,)
        assert (following := self.look()[0]) in expected, f"`{following}` came after `{name}`"

    def stop_for_now(self, name):
        self._answer_escape("2")
        assert "open the link again" in self.look()[1]
        self.page.goto(self.link)

    def check_records(self):
        events = super().check_records()
        assert self.errors == []
        assert not self.plan, f"{self.plan} never came"
        # A busy machine may stall a clip of its own accord.
        reasons = {event["reason"] for event in events if event["event"] == "void"} - {"stalled"}
        assert reasons <= {"interrupted", "escape", "stopped"}
        return events


def wait_for(server):
    for _ in range(PATIENCE_MS // 20):
        with suppress(ConnectionError):
            return server.request("api/study")
        time.sleep(0.02)
    raise AssertionError("the server did not start")


def interrupt(browser, folder, seed, turns):
    """Sit a session for each turn, and check its records. Gives the pairs that were met."""
    server, done = ForkedServer(write_study(folder), folder / "data"), []
    try:
        wait_for(server)
        for turn in turns:
            with browser.new_context(**DESKTOP) as context:
                context.set_default_timeout(PATIENCE_MS)
                person = InterruptedSitter(context, server, seed, turn)
                try:
                    person.sit()
                    person.check_records()
                except Exception as error:
                    error.add_note(f"Seed {seed}, turn {turn}, after {person.done}")
                    raise
                done += person.done
    finally:
        server.kill()
    return done


def main():
    parser = argparse.ArgumentParser(prog="scripts/soak", description=__doc__)
    parser.add_argument("--seed", type=int, default=1)
    seed = parser.parse_known_args()[0].seed
    with driving_browsers() as playwright, tempfile.TemporaryDirectory() as scratch:
        done = interrupt(chromium(playwright), Path(scratch), seed, range(len(WAYS)))
    print(
        f"The page: {len(done)} of the {len(PROMPTS) * len(WAYS)} pairs of {len(PROMPTS)} prompts "
        f"and {len(WAYS)} interruptions, in {len(WAYS)} sessions, with no fault"
    )


if __name__ == "__main__":
    sys.exit(main())
