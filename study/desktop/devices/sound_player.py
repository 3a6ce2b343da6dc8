"""Keeps sound and rumble in step with the frames that a window shows."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any
from weakref import WeakKeyDictionary

from camstudy.core.errors import UserError
from camstudy.stimuli.io.audio import RATE_HZ
from camstudy.stimuli.presentation import Presentation
from camstudy.stimuli.sound.following import RING_OUT, CueFollower, followers

if TYPE_CHECKING:
    from camstudy.study.desktop.devices.sdl import Device
    from camstudy.study.desktop.devices.speaker import Speaker

CUSHION_S = 0.005
"""Sound is placed this long after its time, so that a cue just after a flip is not too late."""
SLIP_S = 0.03
"""How far the sound device's clock may drift from the screen's before sound is realigned."""
PAUSE_S = 0.1


@dataclass
class SoundLog:
    """Where a presentation's sounds were put in the device's stream."""

    start: int
    cues: list[int] = field(default_factory=list)
    late: list[int] = field(default_factory=list)
    realigned: int = 0

    def as_data(self) -> dict[str, Any]:
        """The journal's ``sound``."""
        return {
            "stream_s": round(self.start / RATE_HZ, 6),
            "played_s": [round((at - self.start) / RATE_HZ, 6) for at in self.cues],
            "late_cues": len(self.late),
            "latest_s": round(max(self.late, default=0) / RATE_HZ, 6),
            "realigned": self.realigned,
        }


class SoundPlayer:
    """Plays the sound of whatever is being drawn."""

    def __init__(self, speaker: Speaker) -> None:
        self.speaker = speaker
        self.logs = WeakKeyDictionary[Presentation, SoundLog]()
        self._shown: list[Presentation] = []
        self._followers: list[CueFollower] = []
        self._zero: int | None = None
        self._t_s: float | None = None
        self._moved_s = 0.0

    def load(self, shown: Sequence[Presentation]) -> None:
        """Make or read every sound that these presentations may play, unless that is done."""
        if list(shown) != self._shown:
            self.stop()
            self._shown, self._followers = list(shown), followers(shown, self.speaker.mixer)
            self._zero = self._t_s = None

    def frame(self, flip_s: float) -> None:
        """Schedule the sounds up to the current frame, which will appear at ``flip_s``."""
        if not self._followers:
            return
        if self.speaker.lost:
            raise UserError(
                "the sound device has gone away, so the trial was voided",
                remedy="Connect it again, and go on with --resume.",
            )
        before_s, self._t_s = self._t_s, max(one.t_s for one in self._shown)
        if before_s == self._t_s:
            # A replay may show a frame twice. Only a frame that stays for long is a pause.
            if flip_s - self._moved_s > PAUSE_S:
                self.stop()
            return
        self._moved_s = flip_s
        wanted = self.speaker.position_at(flip_s + CUSHION_S) - round(self._t_s * RATE_HZ)
        slipped = self._zero is not None and abs(wanted - self._zero) > SLIP_S * RATE_HZ
        if self._zero is None or slipped:
            self._zero = wanted
        for follower in self._followers:
            log = self.logs.setdefault(follower.shown, SoundLog(self._zero))
            log.realigned += slipped
            for cue, voice in follower.follow(self._zero):
                log.cues.append(voice.start)
                if (late := voice.start - self._zero - round(cue.t_s * RATE_HZ)) > 0:
                    log.late.append(late)

    def stop(self) -> None:
        """Let the sounds die away. If the motion goes on later, so does a video's track."""
        if self._zero is not None:
            for follower in self._followers:
                follower.release(self._zero + round((self._t_s or 0) * RATE_HZ))
            self._zero = None


def need_motors(device: Device) -> None:
    """Refuse a joystick that cannot rumble, on which some conditions would feel alike."""
    if not device.can_rumble:
        raise UserError(
            f"this study has `rumble`, and {device.name} has no motors that SDL can drive",
            remedy="Use an Xbox or PlayStation game pad, on a cable.",
        )


class RumblePlayer:
    """Drives a game pad's motors. A new pulse takes the place of one that is still going."""

    def __init__(self) -> None:
        self._followed = WeakKeyDictionary[Presentation, int]()
        self._strength = self._until_s = 0.0

    def frame(self, device: Device, shown: Sequence[Presentation], flip_s: float) -> None:
        """Start the strongest pulse among the cues of the frame that has just appeared."""
        pulses = []
        for one in shown:
            for cue in one.cues[self._followed.get(one, 0) :]:
                if pulse := cue.recipe.rumble.by_cue.get(cue.name):
                    pulses.append((min(pulse.strength * cue.gain, 1.0), pulse.duration_s))
            self._followed[one] = len(one.cues)
        if pulses:
            self._strength, duration_s = max(pulses)
            self._until_s = flip_s + duration_s
            device.rumble(self._strength, duration_s)

    def stop(self, device: Device, now_s: float) -> None:
        """Cut a long pulse short, as a sound is when the motion stops."""
        if self._until_s > now_s + (left_s := RING_OUT / RATE_HZ):
            self._until_s = now_s + left_s
            device.rumble(self._strength, left_s)
