"""A session on each stage, and what reached the participant: frames, clips or messages."""

import json
import threading
from _thread import interrupt_main
from contextlib import closing
from dataclasses import dataclass, field
from types import SimpleNamespace
from unittest.mock import patch

import av
import numpy as np

import camstudy
from camstudy.core.errors import UserError
from camstudy.participants.recording.recorder import open_session
from camstudy.stimuli.input_mapping import RawInput
from camstudy.stimuli.io.audio import RATE_HZ
from camstudy.stimuli.sound.mixer import Mixer
from camstudy.study.abilities import WINDOW
from camstudy.study.checks.opening import open_study
from camstudy.study.desktop.devices.sound_player import RumblePlayer, SoundPlayer
from camstudy.study.needs import check_stage
from camstudy.study.remote.messages import AnswerMessage, NextMessage
from camstudy.study.session.loop import run_session
from camstudy.study.web.media.preparing import prepare_media
from camstudy.study.web.messages import PlayedMessage
from camstudy.study.web.stage import WebStage
from support.engine import ScriptedEngine
from support.sessions import Person, sitting

DT_S = 0.05
STILL = {"position": [0, 0, 1.6], "rotation": [0, 0, 0, 1]}


@dataclass
class Seen:
    """What reached the participant, and the journal's events."""

    pictures: list = field(default_factory=list)
    """For each presentation, its frames."""
    sound: list = field(default_factory=list)
    rumble: list = field(default_factory=list)
    events: list = field(default_factory=list)

    def of(self, kind):
        return [event for event in self.events if event["event"] == kind]


def first_answer(question):
    """The `value` of an answer to a remote stage's question."""
    if question["kind"] in ("rank", "several"):
        return list(range(len(question["options"])))
    return question.get("lowest", 0)


class _Station(Person):
    """Keeps each frame that it is to draw, and has the window's own players of sound and rumble."""

    lost = False

    def __init__(self, lens, keys):
        super().__init__(lens, during={(1, 2): [("key", name) for name in keys]}, hz=1 / DT_S)
        self.seen, self.mixer = Seen(), Mixer()
        self.sound, self.motors = SoundPlayer(self), RumblePlayer()

    def position_at(self, t_s):
        return round(t_s * RATE_HZ)

    def begin_motion(self, shown):
        self.aims = shown[0].recipe.knob or shown[0].recipe.key_confirms
        super().begin_motion(shown)
        self.seen.pictures += [[] for _ in shown]
        self.sound.load(shown)

    def read(self, dt_s, presses):
        return super().read(dt_s, presses) if self.aims else RawInput(presses, held=["up"])

    def draw(self, shown, overlay):
        self.mixer.take(self.position_at(self.now()) - self.mixer.position)
        self.sound.frame(self.next_flip_s())
        flip_s = super().draw(shown, overlay)
        for frames, one in zip(self.seen.pictures[-len(shown) :], shown, strict=True):
            frames.append(one.frame()[:3])
        samples = self.mixer.take(self.position_at(flip_s) - self.mixer.position)
        self.seen.sound.append(int(np.abs(samples.astype(int)).sum()))
        pad = SimpleNamespace(rumble=lambda *pulse: self.seen.rumble.append(pulse))
        self.motors.frame(pad, shown, flip_s)
        return flip_s


def in_window(path, keys=()):
    with open_study(path) as study:
        check_stage(study, WINDOW)
    sat = sitting(path, hardware=_Station, keys=keys)
    sat.person.seen.events = sat.events
    return sat.person.seen


class _Page:
    """Stands in for a browser and its link, and decodes each clip that it is told to play."""

    def __init__(self, library, keys):
        self.library, self.keys, self.seen = library, list(keys), Seen()

    def exchange(self, prompt, check):
        reply = {"id": prompt["id"]}
        if prompt["type"] == "page":
            return NextMessage(type="next", **reply)
        if prompt["type"] == "question":
            return AnswerMessage(type="answer", value=first_answer(prompt), confirm_s=1, **reply)
        for clip in prompt["clips"]:
            self.play(clip)
        shown = [{"onset_s": 0, "duration_s": clip["duration_s"]} for clip in prompt["clips"]]
        keys, self.keys = [{"t_s": 0.1, "name": name} for name in self.keys], []
        return PlayedMessage(type="played", shown=shown, keys=keys, **reply)

    def play(self, clip):
        with av.open(self.library.path(clip["name"])) as file:
            frames = [frame.to_ndarray().tobytes() for frame in file.decode(video=0)]
            self.seen.pictures += [frames] * len(clip["tiles"])
            file.seek(0)
            blocks = file.decode(audio=0) if file.streams.audio else ()
            self.seen.sound += [float(np.abs(block.to_ndarray()).sum()) for block in blocks]


def in_clips(path, keys=()):
    data = path.parent / "data"
    with open_study(path) as study:
        library = prepare_media(
            study, path.parent / "media", study.protocol.definition.online.media
        )
        page = _Page(library, keys)
        with (
            open_session(data, study.snapshot, "p1", "real") as recorder,
            patch("camstudy.study.web.stage.not_before"),
        ):
            run_session(study, recorder, WebStage(page, library, False))
            page.seen.events = list(recorder.events)
    return page.seen


def _released_client(engine, seen, keys):
    """Does what the first release's page of messages asks, and draws no vignette or crosshair."""
    while (prompt := engine.next_prompt())["type"] != "end":
        if prompt["type"] == "page":
            engine.send("next")
        elif prompt["type"] == "question":
            engine.send("answer", value=first_answer(prompt), confirm_s=1)
        else:
            assert prompt["type"] == "play", prompt
            seen.pictures.append(frames := [])
            until, ended_by, finished = prompt["until"], None, False
            while not (ended_by or finished):
                t_s = len(frames) * DT_S
                pose = STILL | {"position": [t_s, 0, 1.6], "fov_deg": prompt["view"]["fov_deg"]}
                due = {"key": until["key"] in keys, "goal": until["goal"]} if t_s > 0.1 else {}
                if prompt["camera"]:
                    engine.send("step", dt_s=DT_S, controls={"forward": 1})
                    finished = (pose := engine.read())["finished"]
                else:
                    due["time"] = t_s >= (until["time_s"] or 99)
                    due["distance"] = t_s >= (until["distance_m"] or 99)
                frames.append((pose["position"], pose["fov_deg"]))
                engine.send("frame", t_s=t_s, **{key: pose[key] for key in STILL})
                ended_by = next((name for name, is_due in due.items() if is_due), None)
            pressed, keys = [{"t_s": 0.1, "name": name} for name in keys], ()
            engine.send("played", duration_s=t_s + DT_S, ended_by=ended_by, keys=pressed)


def _pictures_client(engine, seen, keys):
    """Shows camstudy's pictures, draws the vignette, and answers each page with 1 and Enter."""
    t_s, settings = 0.0, {}
    while (prompt := engine.next_prompt())["type"] != "end":
        if prompt["type"] == "load":
            settings = prompt["settings"]
        elif prompt["type"] == "picture":
            engine.send("shown", t_s=(t_s := t_s + DT_S), width_px=320, height_px=180)
            for name in ("1", "enter") if seen.pictures else ():
                engine.write({"type": "key", "t_s": (t_s := t_s + DT_S), "name": name})
        else:
            assert prompt["type"] == "play", prompt
            seen.pictures.append(frames := [])
            over = False
            while not over:
                for name in keys if len(frames) == 2 else ():
                    engine.write({"type": "key", "t_s": t_s, "name": name})
                engine.send("step", dt_s=DT_S, held=["up"])
                pose = STILL | {"position": [len(frames) * DT_S, 0, 1.6]} | engine.read()
                frames.append(
                    (pose["position"], pose["fov_deg"], pose["vignette_deg"], prompt["png"])
                )
                engine.send("frame", t_s=(t_s := t_s + DT_S), **{key: pose[key] for key in STILL})
                reached = settings.get("goal") and len(frames) > 2
                over = pose["finished"] or reached
            engine.send("played", **({"ended_by": "goal"} if reached else {}))
            keys = ()


def in_engine(path, keys=(), shows=()):
    """Raises the error that the client's `hello` gets, if it gets one."""
    seen, faults, over = Seen(), [], threading.Event()

    def client(port):
        hello = {"axes": "camstudy", "width_px": 320, "height_px": 180}
        hello |= {"shows": shows} if shows else {}
        try:
            with closing(ScriptedEngine(port, **hello)) as engine:
                if engine.welcome["type"] == "error":
                    raise UserError(engine.welcome["text"])
                (_pictures_client if "pictures" in shows else _released_client)(engine, seen, keys)
        except Exception as fault:
            faults.append(fault)
            # A session waits for another client, until its experimenter presses Ctrl-C.
            if isinstance(fault, UserError) or not over.wait(10):
                interrupt_main()

    def waiting(port):
        threads.append(thread := threading.Thread(target=client, args=(port,), daemon=True))
        thread.start()

    data, threads = path.parent / "data", []
    try:
        camstudy.open_study(path, warn=print).run("p1", data=data, engine=0, waiting=waiting)
    finally:
        over.set()
    threads[0].join()
    lines = (data / "sessions/real/p1/journal.jsonl").read_text("utf-8").splitlines()
    seen.events = [*map(json.loads, lines)]
    if faults:
        assert not seen.of("sitting"), faults
        raise faults[0]
    return seen
