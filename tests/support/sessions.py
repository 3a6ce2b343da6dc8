"""Small protocols, and sessions of them by a scripted person at a simulated station."""

import textwrap

from camstudy.participants.observers import Observer
from camstudy.participants.recording.recorder import open_session
from camstudy.study.checks.opening import open_study
from camstudy.study.desktop.stage import Asked, run_on_hardware
from camstudy.study.simulation.hardware import SimulatedHardware

PART = """\
- part: main
  task: identify
  scene: museum
  camera: {kind: linear, speed_m_s: $speed}
  until: {time_s: 0.5}
  order: fixed
  factors: {speed: [1, 2, 3]}
  ask: {prompt: How fast, options: [1, 2, 3], correct: $speed}
"""


def write_protocol(folder, flow=PART, head="", name="protocol.yaml"):
    """A protocol file with this flow. Its flow starts on line 4 if there is no `head`."""
    path = folder / name
    body = textwrap.indent(textwrap.dedent(flow), "  ")
    path.write_text(f"format: 1\nname: test\n{textwrap.dedent(head)}flow:\n{body}", "utf-8")
    return path


class Person(SimulatedHardware):
    """Answers as a simulated observer, but for what is scripted.

    `answers` maps the nth question to (delay, key) presses. `during` maps (nth presentation,
    frame) to events as (kind, name), or to an exception. `on_quit` answers the Escape question.
    """

    def __init__(self, lens, answers=None, during=None, on_quit="1", consent="1", hz=60):
        super().__init__(Observer(1, 1), lens, hz)
        self.answers, self.during = answers or {}, during or {}
        self.on_quit, self.consent = on_quit, consent
        self.pages, self.overlays, self.asked, self.shown, self.frame = [], [], 0, 0, 0

    def show(self, page):
        self.pages.append(page)
        return super().show(page)

    def begin_motion(self, shown):
        self.shown, self.frame = self.shown + 1, 0
        super().begin_motion(shown)

    def draw(self, shown, overlay):
        flip_s = super().draw(shown, overlay)
        self.overlays.append(overlay)
        for what in self.during.get((self.shown, self.frame), ()):
            if isinstance(what, BaseException):
                raise what
            self.send(what[2] if len(what) > 2 else 0.001, *what[:2])
        self.frame += 1
        return flip_s

    def expect(self, cue):
        self.asked += isinstance(cue, Asked)
        if isinstance(cue, Asked) and self.asked in self.answers:
            for delay_s, name, *kind in self.answers[self.asked]:
                self.send(delay_s, *(kind or ["key"]), name)
        elif not isinstance(cue, Asked) and self.page.options:
            self.send(1, "key", self.on_quit if "Stop" in self.page.title else self.consent)
            self.send(2, "key", "enter")
        else:
            super().expect(cue)

    def saw(self, text):
        """How many times a screen with this text came up."""
        has = [text in page.title + page.text + page.problem for page in self.pages]
        return sum(now and not before for before, now in zip([False, *has], has, strict=False))


class Sat:
    """A sitting's outcome."""

    def __init__(self, ending, events, person):
        self.ending, self.events, self.person = ending, events, person

    def of(self, kind):
        return [event for event in self.events if event["event"] == kind]

    def levels(self, name, kind="trial"):
        return [event["levels"][name] for event in self.of(kind)]


def sitting(path, who="p1", resume=False, pilot=False, hardware=Person, **script):
    """Sit a protocol, with the records in `data` beside it."""
    kind = "pilot" if pilot else "real"
    with (
        open_study(path) as study,
        open_session(path.parent / "data", study.snapshot, who, kind, resume=resume) as recorder,
    ):
        person = hardware(study.lens, **script)
        try:
            ending = run_on_hardware(study, recorder, person, pilot=pilot)
        except KeyboardInterrupt:
            ending = "interrupt"
        return Sat(ending, list(recorder.events), person)
