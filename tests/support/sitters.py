"""Real sessions, through the real loop, sat by simulated people."""

import os
import signal
from pathlib import Path
from zlib import crc32

from camstudy.participants.observers import Observer
from camstudy.participants.recording.recorder import open_session
from camstudy.protocols.items import Text
from camstudy.study.checks.opening import open_study
from camstudy.study.desktop.stage import run_on_hardware
from camstudy.study.simulation.hardware import SimulatedHardware


class Person(Observer):
    """Signs whatever they type."""

    def __init__(self, name):
        super().__init__(1, crc32(name.encode()))
        self.name = name

    def answer(self, situation, item):
        reply = super().answer(situation, item)
        return reply._replace(value=f"said by {self.name}") if isinstance(item, Text) else reply


class Seat(SimulatedHardware):
    """Can refuse consent, or have its process killed while a trial is moving."""

    consents, killed_in_trial, trials = True, None, 0

    def send(self, delay_s, kind, name=""):
        super().send(delay_s, kind, "2" if name == "1" and not self.consents else name)

    def begin_motion(self, shown):
        super().begin_motion(shown)
        self.trials += 1

    def draw(self, shown, overlay):
        if self.trials == self.killed_in_trial and shown[0].t_s > 0:
            os.kill(os.getpid(), getattr(signal, "SIGKILL", signal.SIGTERM))
        return super().draw(shown, overlay)


def take_part(protocol, data, name, station=None, *, kind="real", resume=False, **behaviour):
    """Sit a session; `finished`, or why it stopped."""
    with (
        open_study(protocol) as study,
        open_session(Path(data), study.snapshot, name, kind, station=station, resume=resume) as to,
    ):
        seat = Seat(Person(name), study.lens)
        vars(seat).update(behaviour)
        return run_on_hardware(study, to, seat)
