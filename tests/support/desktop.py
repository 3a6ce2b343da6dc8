"""A person at a virtual X display, and the process with the window that they sit at.

The window lives in a process of its own, because pyglet keeps the first display that it meets.
"""

import os
import shutil
import subprocess
import sys
import time
from multiprocessing import Pipe

import numpy as np
import pytest
from PIL import ImageGrab

from support import ROOT

PATIENCE_S = 90


def until(condition, what="something"):
    """Wait for a true value and give it."""
    deadline = time.monotonic() + PATIENCE_S
    while not (value := condition()):
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        time.sleep(0.02)
    return value


class Desktop:
    """Real key presses, clicks and screenshots."""

    def __init__(self, display):
        if not shutil.which("xdotool"):
            pytest.skip("needs xdotool")
        self.display = display
        self.processes = []

    def run(self, *command):
        environment = os.environ | {"DISPLAY": self.display}
        return subprocess.run(
            list(map(str, command)), env=environment, check=True, capture_output=True, text=True
        ).stdout

    def do(self, *arguments):
        """Give xdotool these arguments."""
        return self.run("xdotool", *arguments)

    def keys(self, *names):
        self.do("key", *names)

    def pixels(self):
        return np.asarray(ImageGrab.grab(xdisplay=self.display).convert("RGB"))

    def take_focus(self):
        """Take the focus from whatever has it; gives a function that hands it back."""
        window = self.do("getwindowfocus", "-f").strip()
        self.do("windowfocus", self.do("search", "--maxdepth", "0", "--name", "").split()[0])
        return lambda: self.do("windowfocus", window)

    def start(self, *arguments, setup="", **environment):
        """Under remote control, run `setup` and then a camstudy command, if there is one."""
        self.processes.append(Remote(arguments, setup, {"DISPLAY": self.display, **environment}))
        return self.processes[-1]

    def close(self):
        for remote in self.processes:
            remote.kill()


class Remote:
    """Calling it runs a line of Python among the names of `support.puppet`, and gives its value."""

    def __init__(self, arguments, setup, environment):
        self.connection, theirs = Pipe()
        self.process = subprocess.Popen(
            [sys.executable, "-m", "support.puppet", str(theirs.fileno()), *map(str, arguments)],
            env=os.environ | {"PYTHONPATH": str(ROOT / "tests")} | environment,
            pass_fds=[theirs.fileno()],
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            encoding="utf-8",
        )
        theirs.close()
        self(setup or "pass")

    def __call__(self, code, **values):
        try:
            self.connection.send((code, values))
            assert self.connection.poll(PATIENCE_S), f"no answer to {code}"
            failure, value = self.connection.recv()
        except (EOFError, ConnectionError):
            raise AssertionError(f"the process ended: {self.finish()}") from None
        assert not failure, failure
        return value

    def finish(self):
        """Wait for the end; gives the exit code, standard output and standard error."""
        out, err = self.process.communicate(timeout=PATIENCE_S)
        return self.process.returncode, out, err

    def kill(self):
        if self.process.returncode is None:
            self.process.kill()
            self.finish()
