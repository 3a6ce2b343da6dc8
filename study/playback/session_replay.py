"""Verifying a session's recorded trials, writing them as video, or showing them in a window."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from camstudy.core.errors import UserError
from camstudy.core.input_settings import Input
from camstudy.core.progress import Progress, quietly
from camstudy.participants.storage.folder import DataFolder
from camstudy.participants.storage.sessions import Session
from camstudy.participants.storage.versions import Version
from camstudy.study.desktop.ui.page import Overlay
from camstudy.study.playback.replay import Playback, Recording, recordings, together
from camstudy.study.study import Study, shown_texts

VIDEO_HZ = 60
VIDEO_SIZE = 960, 600
_WHY_DIFFERENT = (
    "The log was altered, or the camera's code has changed since. "
    "The journal's `sitting` lines name the versions that were used."
)


def trusted_version(folder: DataFolder, session: Session, trust_plugins: bool) -> Version:
    """The stored protocol that a session ran. One with plug-ins needs ``trust_plugins``."""
    version = folder.version(session.protocol)
    version.check_trusted(trust_plugins, "replaying")
    return version


@dataclass
class SessionReplay:
    """Some of a session's trials, with the study that they were recorded in."""

    study: Study
    session: Session
    attempts: Sequence[tuple[str, Any]]
    """The name and journal event of each attempt, as ``replay.select`` gives them."""
    progress: Progress = quietly
    unverified: Counter[str] = field(default_factory=Counter)
    """What ``verify`` could not recompute, with the number of presentations."""

    def verify(self) -> tuple[int, float, float, list[UserError]]:
        """Recompute every pose and compare it with the log.

        Returns the number of frames, the largest differences in metres and in degrees, and an
        error for each presentation that differs.
        """
        errors, frames, position_m, angle_deg = [], 0, 0.0, 0.0
        for name, group in self._groups("Verifying"):
            for recording in group:
                if recording.recipe.scene.cls.received_columns:
                    self.unverified["the engine's scene, measures and reported poses"] += 1
                if recording.by_engine:
                    self.unverified["the path of a camera that the engine moved"] += 1
                    continue
                difference = recording.verify()
                frames += len(recording.frames)
                position_m = max(position_m, difference.position_m)
                angle_deg = max(angle_deg, difference.angle_deg)
                if first := difference.frame:
                    message = f"{name} differs from its recomputation, from frame {first} on"
                    place = str(self.session.path / recording.logged["frames"])
                    errors.append(UserError(message, place=place, remedy=_WHY_DIFFERENT))
        return frames, position_m, angle_deg, errors

    def write_video(self, path: Path) -> None:
        """Write the trials to one MP4 file. A simulated session is marked on every frame."""
        from camstudy.stimuli.io.video_writer import VideoWriter
        from camstudy.stimuli.renderer.offscreen import offscreen
        from camstudy.stimuli.sound.following import Dubbing
        from camstudy.study.playback.frames import compose

        display = self.study.protocol.definition.display
        mark = "Simulated " if self.session.kind == "simulated" else ""
        dubbing = Dubbing()
        sound = dubbing.take if self.study.has_sound else None
        with (
            offscreen(display.quality) as renderer,
            VideoWriter(path, VIDEO_SIZE, VIDEO_HZ, sound=sound) as video,
        ):
            for name, group in self._groups("Drawing"):
                lens = self.study.lens._replace(aspect=VIDEO_SIZE[0] / VIDEO_SIZE[1] / len(group))
                playbacks, frame = [Playback(recording, lens) for recording in group], 0
                shown, labels = [one.shown for one in playbacks], [mark + name] * len(group)
                dubbing.start(shown, video.duration_s)
                while not frame or not all(playback.finished for playback in playbacks):
                    for playback in playbacks:
                        playback.seek(frame / VIDEO_HZ)
                    video.write(compose(renderer, shown, VIDEO_SIZE, labels, display.font))
                    frame += 1

    def show(self, windowed: bool = False) -> None:
        """Play the trials in a window. Enter skips a presentation, and Escape ends the replay."""
        from camstudy.study.desktop.window.hardware import open_hardware

        display, texts = self.study.protocol.definition.display, shown_texts(self.study)
        sound = self.study.has_sound
        with open_hardware(display, Input(), texts, windowed=windowed, sound=sound) as hardware:
            for name, group in self._groups("Showing"):
                banner = f"Replay, {self.session.kind}: {name}"
                overlay = Overlay(footer="Enter skips · Escape ends", banner=banner)
                playbacks = [Playback(recording, hardware.lens(len(group))) for recording in group]
                shown = [playback.shown for playback in playbacks]
                hardware.prepare(shown, [overlay], [])
                hardware.begin_motion(shown)
                onset_s = hardware.draw(shown, overlay)
                while not all(playback.finished for playback in playbacks):
                    names = {e.name if e.kind == "key" else e.kind for e in hardware.poll()}
                    if names & {"escape", "close"}:
                        return
                    if "enter" in names:
                        break
                    for playback in playbacks:
                        playback.seek(hardware.next_flip_s() - onset_s)
                    hardware.draw(shown, overlay)

    def _groups(self, doing: str) -> Iterator[tuple[str, list[Recording]]]:
        """Yield each set of recordings that shared the screen, with the name of its trial."""
        for name, event in self.progress(self.attempts, doing, len(self.attempts)):
            for group in together(recordings(self.study, self.session, event)):
                yield name, group
