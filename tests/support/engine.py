"""`camstudy run --engine` in a process of its own, and a scripted engine."""

import base64
import io
import json
import os
import socket
import subprocess
import time

from PIL import Image

from support import CAMSTUDY


class EngineRun:
    """A session that waits for an engine on a free port of loopback."""

    def __init__(self, protocol, data, *options, who="p1", command=CAMSTUDY, **environment):
        self.journal = data / "sessions/real" / who / "journal.jsonl"
        words = ["run", protocol, "--participant", who, "--data", data, "--engine", 0, *options]
        self.process = subprocess.Popen(
            [*command, *map(str, words)],
            env=os.environ | environment,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
            encoding="utf-8",
        )
        said = ""
        while "Waiting for the engine" not in (line := self.process.stderr.readline()):
            said += line
            assert line, said
        self.port = int(line.rsplit(":", 1)[1])

    def events(self, kind=None):
        lines = self.journal.read_text("utf-8").split("\n")[:-1]
        return [event for event in map(json.loads, lines) if kind in (None, event["event"])]

    def finish(self):
        """Wait for the end; gives the exit code and standard error."""
        err = self.process.communicate(timeout=120)[1]
        return self.process.returncode, err

    def close(self):
        if self.process.returncode is None:
            self.process.kill()
            self.process.communicate()


class ScriptedEngine:
    """Speaks the messages by hand."""

    def __init__(self, port, **hello):
        self.socket = socket.create_connection(("127.0.0.1", port), timeout=60)
        self.socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self.lines, self.prompt = self.socket.makefile("rb"), {}
        self.write({"type": "hello", "version": 1, "engine": "Script", "axes": "unreal"} | hello)
        self.welcome = self.read()

    def write(self, message):
        self.socket.sendall(json.dumps(message).encode() + b"\n")

    def read(self):
        return json.loads(self.lines.readline())

    def next_prompt(self):
        self.prompt = self.read()
        return self.prompt

    def send(self, type, **fields):
        self.write({"type": type, "id": self.prompt["id"], **fields})

    def close(self):
        self.lines.close()
        self.socket.close()


class RawEngine(ScriptedEngine):
    """A client like ours: it shows pictures and sends raw input, on a clock that can run ahead."""

    SIZE = {"width_px": 640, "height_px": 360}  # noqa: RUF012

    def __init__(self, port, **hello):
        super().__init__(port, **{"shows": ["pictures", "vignette"], **self.SIZE, **hello})
        self.ahead_s, self.loaded = 0.0, None

    def now(self):
        return time.monotonic() + self.ahead_s

    def next_prompt(self):
        """Take the next message but `load`. A picture is reported as shown."""
        if super().next_prompt()["type"] == "load":
            self.loaded = self.prompt
            super().next_prompt()
        if self.prompt["type"] == "picture":
            self.shown_s = self.now()
            self.send("shown", t_s=self.shown_s, **self.SIZE)
        return self.prompt

    def image(self):
        return Image.open(io.BytesIO(base64.b64decode(self.prompt["png"])))

    def input(self, type, **fields):
        self.write({"type": type, "t_s": self.now(), **fields})

    def press(self, *names):
        for name in names:
            self.input("key", name=name)

    def until(self, type):
        """Show pictures until a message of this type comes."""
        while self.next_prompt()["type"] != type:
            assert self.prompt["type"] == "picture", self.prompt
        return self.prompt

    def play(self, given=lambda frame: {}, dt_s=0.02, measures=None):
        """Play the next presentation, and give its poses.

        `given(frame)` has more keys for the `step`; or `presses` to send before it, and `events`
        and `position` for the `frame`. If it is cut short, `prompt` is what came instead.
        """
        self.until("play")
        poses, onset_s = [], self.now()
        while not (poses and poses[-1]["finished"]):
            step, t_s = dict(given(len(poses))), onset_s + len(poses) * dt_s
            for name in step.pop("presses", ()):
                self.input("key", name=name, t_s=t_s)
            frame = {"position": [0, 0, 160], "rotation": [0, 0, 0, 1], "events": []}
            frame = {key: step.pop(key, usual) for key, usual in frame.items()}
            self.send("step", dt_s=dt_s, **step)
            play = self.prompt
            if (pose := self.next_prompt())["type"] != "pose":
                return poses
            self.prompt = play
            poses.append(pose)
            self.send("frame", t_s=t_s, **{key: pose.get(key, frame[key]) for key in frame})
            self.ahead_s += max(t_s + dt_s - self.now(), 0)
        self.send("played", measures=measures or {})
        return poses
