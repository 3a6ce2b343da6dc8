"""Replays recorded trials from their logged inputs and time steps."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from camstudy.core.errors import UserError, suggest
from camstudy.participants.journals.events import TrialEvent, VoidEvent
from camstudy.participants.storage.sessions import Session
from camstudy.protocols.schedule import Trial
from camstudy.stimuli.controls import INPUT_COLUMNS
from camstudy.stimuli.player import Player
from camstudy.stimuli.pose import Lens, Pose, wrap_deg
from camstudy.stimuli.presentation import FOV_COLUMN, LIMIT_S
from camstudy.stimuli.recipe import Recipe
from camstudy.study.study import Study

TOLERANCE = 1e-6
"""In metres, degrees and seconds. On the computer that ran the session the difference is zero."""
_COLUMNS = ("t_s", *Pose._fields, "dt_s", *INPUT_COLUMNS, FOV_COLUMN)


class Deviation(NamedTuple):
    """How far a recomputed presentation is from its log."""

    position_m: float = 0.0
    angle_deg: float = 0.0
    time_s: float = 0.0
    frame: int | None = None
    """The first frame whose error exceeds the tolerance, counted from 1."""


@dataclass
class Recording:
    """One presentation as it was logged."""

    recipe: Recipe
    logged: Mapping[str, Any]
    frames: list[Any]
    """A named tuple for each frame: those of ``_COLUMNS`` that the log has."""

    @property
    def by_engine(self) -> bool:
        """Whether a game engine moved the camera, so that its path cannot be recomputed."""
        return bool(self.logged.get("details", {}).get("engine_camera"))

    def received(self, at: int) -> list[float]:
        """What a game engine sent for a frame, counted from 0. Other scenes receive nothing."""
        return [getattr(self.frames[at], name) for name in self.recipe.scene.cls.received_columns]

    def verify(self) -> Deviation:
        """Recompute every frame's pose and field of view, and compare them with the log."""
        playback, worst, first = Playback(self, Lens(*self.logged["lens"])), [0.0, 0.0, 0.0], None
        for number, row in enumerate(self.frames, 1):
            if number > 1 and not (0 <= row.dt_s <= LIMIT_S and math.isfinite(sum(row[8:]))):
                return Deviation(math.inf, math.inf, math.inf, first or number)
            if number > 1:
                playback.step()
            pose, logged = playback.shown.pose, row[1:7]
            fov_deg = getattr(row, FOV_COLUMN, playback.shown.display_lens.fov_deg)
            errors = (
                math.dist(pose.position, logged[:3]),
                sum(abs(wrap_deg(a - b)) for a, b in zip(pose[3:], logged[3:], strict=True))
                + abs(playback.shown.lens.fov_deg - fov_deg),
                abs(playback.shown.t_s - row.t_s),
            )
            worst = [
                max(a, math.inf if math.isnan(b) else b) for a, b in zip(worst, errors, strict=True)
            ]
            if first is None and max(worst) > TOLERANCE:
                first = number
        if first is None and len(self.frames) != self.logged["n_frames"]:
            first = min(len(self.frames), self.logged["n_frames"]) + 1
        return Deviation(worst[0], worst[1], worst[2], first)


class Playback:
    """Steps a presentation through the frames of a recording. A new one is at the first."""

    def __init__(self, recording: Recording, lens: Lens) -> None:
        self.frames, self._received = recording.frames, recording.received
        self._player = Player(recording.recipe, lens, received=recording.received(0))
        self.shown = self._player.presentation
        self.at = 0

    @property
    def finished(self) -> bool:
        """Whether the last logged frame has been reached."""
        return self.at >= len(self.frames) - 1

    def step(self) -> None:
        """Step to the next logged frame."""
        self.at += 1
        self._player.step_as_logged(self.frames[self.at], self._received(self.at))

    def seek(self, t_s: float) -> None:
        """Step forward to the frame that was on the screen at ``t_s``."""
        while not self.finished and self.frames[self.at + 1].t_s <= t_s + 1e-6:
            self.step()


def recordings(study: Study, session: Session, event: Mapping[str, Any]) -> list[Recording]:
    """Load the recordings of a ``trial`` or ``void`` event."""
    found = []
    for i, logged in enumerate(event["presentations"]):
        which = (event["part"], event["block"], event["trial"], event["levels"], logged["seed"])
        recipe = study.recipes(Trial(*which, groups=session.groups))[i]
        received = recipe.scene.cls.received_columns
        frames = session.frames(logged["frames"], (*_COLUMNS, *received))
        found.append(Recording(recipe, logged, list(frames.itertuples(index=False))))
    return found


def together(found: Sequence[Recording]) -> list[list[Recording]]:
    """Group a trial's recordings by which were on the screen together."""
    groups: dict[float, list[Recording]] = {}
    for recording in found:
        groups.setdefault(recording.logged["onset_s"], []).append(recording)
    return list(groups.values())


def select(
    session: Session, part: str | None, number: int | None, voided: bool
) -> list[tuple[str, Mapping[str, Any]]]:
    """Return a name and the journal event of each selected attempt, in the order shown.

    With a part, the number is the ``trial`` of the tables. Without one it counts through the
    trials that were shown, practice aside.
    """
    attempts = [
        event for event in session.events() if event["event"] in (TrialEvent.name, VoidEvent.name)
    ]
    parts = dict.fromkeys(event["part"] for event in attempts)
    if part is not None and part not in parts:
        message = f"{session.participant} has no trial of a part `{part}`"
        raise UserError(message, place=str(session.path), remedy=suggest(part, parts))
    done = [e for e in TrialEvent.among(attempts) if part in (None, e["part"])]
    measured = [e for e in done if not e["practice"]]
    counted = {e["trial"]: e for e in done} if part else dict(enumerate(measured, 1))
    if not attempts or (number and number not in counted):
        raise UserError(
            f"{session.participant} has {len(counted)} recorded trials here, and not this one",
            place=str(session.path),
            remedy="Give --trial another number." if counted else "Name another session.",
        )
    return [
        (f"{'a voided attempt at ' * (e['event'] == 'void')}{e['part']}, trial {e['trial']}", e)
        for e in attempts
        if part in (None, e["part"])
        and (voided or e["event"] == TrialEvent.name)
        and (not number or e["step"] == counted[number]["step"])
    ]
