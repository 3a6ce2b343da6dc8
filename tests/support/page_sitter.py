"""A person who takes `every-prompt.yaml` in any browser, and remembers what they confirmed.

They know nothing but the screen. The tables must then match their memory.
"""

import re
from collections import Counter
from pathlib import Path

from support.videos import write_counter

PROTOCOL = Path(__file__).with_name("every-prompt.yaml")
LOOK = """async (holding) => {
  const [main, video] = ["main", "video"].map((name) => document.querySelector(name));
  const hint = () => document.querySelector("#hint").innerText;
  // A clip that is held waits at its last frame, so that a slow machine cannot miss it.
  window.clips ??= {held: false, watch: addEventListener("ended", (event) => {
    if (!event.isTrusted || document.body.dataset.view !== "clip") return;
    const enter = new KeyboardEvent("keydown", {key: "Enter", bubbles: true});
    if (hint().includes("#detect")) main.dispatchEvent(enter);
    if (holding) event.stopImmediatePropagation();
    clips.held = holding;
  }, true)};
  for (const until_ms = Date.now() + 60_000; Date.now() < until_ms; ) {
    if (clips.held && document.body.dataset.view === "clip") return ["clip", hint()];
    if ("ready" in main.dataset) return [main.dataset.ready || "page", main.innerText];
    await new Promise((resolve) => setTimeout(resolve, 10));
  }
  return ["stuck", document.body.innerText];
}"""
RELEASE = """() => {
  clips.held = false;
  document.querySelector("video").dispatchEvent(new Event("ended"));
}"""
OUR_PAGES = {
    "window in front until": "welcome",
    "Welcome back": "resumed",
    "does not count": "voided",
    "are kept": "shown_again",
    "Click on this window": "focus",
}
"""Words on the pages that camstudy adds, and a name for each."""
LAST = {"name_ant": "naming", "name_bee": "naming", "wide": "pair", "real": "order"}
LAST |= {"note": "rating", "count": "roaming"}
"""The last question of each trial that a sickness rating follows, with its part."""
QUESTIONS = {
    "consent": ("consent", None, None),
    "age": ("number", "about", "age"),
    "games": ("choice", "about", "games"),
    "plays": ("several", "about", "plays"),
    "calm": ("scale", "about", "calm"),
    "effort": ("scale", "about", "effort"),
    "liked": ("rank", "about", "liked"),
    "why": ("text", "about", "why"),
    **{f"name_{clip}": ("choice", "naming", "response") for clip in ("ant", "bee")},
    **{name: ("pair", "pair", f"{name}_chose_first") for name in ("smooth", "near", "wide")},
    **{name: ("rank", "order", name) for name in ("best", "real")},
    "nice": ("scale", "rating", "nice"),
    "note": ("text", "rating", "note"),
    "count": ("number", "roaming", "count"),
    **{f"guess_{clip}": ("choice", "guess", "which") for clip in ("ant", "bee")},
    **{f"sickness after {last}": ("scale", table, "sickness") for last, table in LAST.items()},
}
"""By the name of a question: its kind, and the table and column of its answer."""


def write_study(folder):
    for number, name in enumerate(("ant", "bee", "cat")):
        write_counter(folder / f"{name}.mp4", rate_hz=10 + number, frames=3)
    (folder / "protocol.yaml").write_text(PROTOCOL.read_text("utf-8"), "utf-8")
    return folder / "protocol.yaml"


class PageSitter:
    holding = False
    """Whether each clip waits at its end until `reply` is called."""

    def __init__(self, page, server, name, chance):
        self.page, self.server, self.name, self.chance = page, server, name, chance
        self.link = f"http://127.0.0.1:{server.port}/?participant={name}"
        self.confirmed, self.editions, self.latest = {}, set(), ""

    def look(self):
        """Wait for a screen. Gives its name, and its text."""
        view, text = self.page.evaluate(LOOK, self.holding)
        assert view != "stuck", f"{self.name} is stranded at: {text}"
        self.at_clip = view == "clip"
        if view == "last":
            return "last", text
        if found := re.search(r"#(\w+)", text):
            self.editions |= set(re.findall(r"Edition \d+", text))
            return f"sickness after {self.latest}" if found[1] == "sickness" else found[1], text
        names = [name for words, name in OUR_PAGES.items() if words in text]
        return names[-1] if names else text, text

    def press(self, *keys):
        for key in keys:
            self.page.keyboard.press(key)

    def reply(self, name, remember=True):
        """Answer at random, or go on from a page or a clip."""
        if self.at_clip:
            return self.page.evaluate(RELEASE)
        if name in QUESTIONS:
            keys, value = self._make_up(QUESTIONS[name][0])
            self.press(*keys)
            if remember:
                self.confirmed[name] = value
                self.latest = self.latest if name.startswith("sickness") else name
        return self.press("Enter")

    def _make_up(self, kind):
        order, number = self.chance.sample("123", 3), self.chance.randrange(100, 1000)
        letters = ["abc"[int(key) - 1] for key in order]
        return {
            "consent": ("1", True),
            "number": (str(number), number),
            "text": ([*f"w{number}", "Tab"], f"w{number}"),
            "choice": (order[0], letters[0]),
            "several": (order[:2], sorted(letters[:2])),
            "scale": (order[0], int(order[0])),
            "pair": (str(1 + number % 2), 1 - number % 2),
            "rank": (order, letters),
        }[kind]

    def meet(self, name):
        self.reply(name)

    def sit(self):
        """Go from the link to the code."""
        self.page.goto(self.link)
        for _ in range(500):
            name, text = self.look()
            if name == "last":
                assert "C0FFEE" in text, f"{self.name} ended with: {text}"
                return
            assert name not in self.confirmed, f"{self.name} was asked `{name}` again"
            self.meet(name)
        raise AssertionError(f"{self.name} does not get past: {text}")

    def check_records(self):
        """Each confirmed answer is in the tables, once. Gives the session's events."""
        from camstudy.analysis.dataset import read_dataset
        from camstudy.participants.storage.folder import DataFolder
        from camstudy.participants.storage.recruits import Recruits

        folder = DataFolder.open(self.server.data)
        (recruits := Recruits(folder.path)).refresh()
        session = folder.session(recruits.code_of(self.name, False))
        assert (session.state, session.damage, session.notes) == ("finished", None, [])
        assert set(self.confirmed) == set(QUESTIONS) and len(self.editions) == 1
        protocol, events = folder.version(session.protocol).load(), session.events()
        rows = read_dataset(folder, [session], "real", protocol).rows
        (ranked,) = (e for e in events if e["event"] == "trial" and e["part"] == "order")
        places = dict(zip("abc", (one["role"] for one in ranked["presentations"]), strict=True))
        for name, (kind, table, column) in QUESTIONS.items():
            given, clip = self.confirmed[name], name.rpartition("_")[2]
            if table:
                (row,) = (r for r in rows[table] if clip not in ("ant", "bee") or r["clip"] == clip)
                if kind == "rank":
                    given = " > ".join(places[one] if table == "order" else one for one in given)
                found = row[column]
                if kind == "several":
                    found = [one for one in "abc" if row[f"{column}_{one}"]]
                assert found == given, f"{self.name} gave {given!r} for `{name}`, not {found!r}"
        assert [len(row["presses_s"]) for row in rows["change"]] == [1]
        kinds = Counter(event["event"] for event in events)
        assert [kinds[k] for k in ("consent", "slot", "answer", "sickness")] == [1, 1, 9, 6]
        items = Counter(event["item"] for event in events if event["event"] == "item")
        assert items == dict.fromkeys(("smooth", "near", "best", "nice"), 1)
        return events
