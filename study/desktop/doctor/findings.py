"""The checks that ``doctor`` makes of a computer. Each finding states only what was measured."""

import os
import shutil
import tempfile
import time
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, closing
from pathlib import Path
from statistics import median
from typing import Any, Literal, NamedTuple

from camstudy.core.errors import UserError
from camstudy.core.files import MEGABYTE
from camstudy.core.input_settings import Input
from camstudy.stimuli.player import Player
from camstudy.study.desktop.devices.pacing import Refresh, now
from camstudy.study.desktop.hardware import Hardware
from camstudy.study.desktop.ui.fonts import check_glyphs
from camstudy.study.desktop.ui.page import Page
from camstudy.study.desktop.window.hardware import find_joystick

Verdict = Literal["ok", "warning", "problem", "not measured"]

SOFTWARE = ("llvmpipe", "softpipe", "swrast", "software", "gdi generic", "basic render")
PRESSES = 5
FEW_LATE, MANY_LATE = 0.01, 0.05
LITTLE_MB, TOO_LITTLE_MB = 2000, 200
SLOW_SYNC_S = 0.2
TRIAL_S = 0.3
"""How long a test tone or rumble lasts."""


class Finding(NamedTuple):
    """One line of the report."""

    topic: str
    verdict: Verdict
    text: str
    remedy: str = ""


def failure(topic: str, error: UserError, verdict: Verdict = "problem") -> Finding:
    """Turn an error into a finding."""
    place = f"{error.place}: " if error.place else ""
    return Finding(topic, verdict, place + error.message, error.remedy)


def fonts(texts: Sequence[str], font: Path | None) -> list[Finding]:
    """Check that the fonts can draw every text."""
    problems = [failure("fonts", error) for error in check_glyphs(texts, font)]
    return problems or [Finding("fonts", "ok", f"all {len(texts)} texts can be drawn")]


def disk(folder: Path) -> Finding:
    """Check the free space and write speed of a folder, or of its nearest existing parent."""
    folder = folder.absolute()
    place = next(path for path in (folder, *folder.parents) if os.path.exists(path))
    times_s = []
    try:
        free_mb = shutil.disk_usage(place).free // MEGABYTE
        with tempfile.TemporaryFile(dir=place, buffering=0) as file:
            for _ in range(9):
                began_s = now()
                file.write(bytes(2000))
                os.fsync(file.fileno())
                times_s.append(now() - began_s)
    except OSError as error:
        text = f"cannot write in {place}: {error.strerror}"
        return Finding("disk", "problem", text, "Choose a folder that you may write in.")
    text = f"{free_mb:,} MB free in {place}; saving an answer takes {median(times_s) * 1e3:.1f} ms"
    if free_mb < LITTLE_MB:
        verdict: Verdict = "problem" if free_mb < TOO_LITTLE_MB else "warning"
        return Finding("disk", verdict, text, "Make room before the session.")
    if median(times_s) > SLOW_SYNC_S:
        return Finding("disk", "warning", text, "Record on a local disk, and copy afterwards.")
    return Finding("disk", "ok", text)


def joystick(settings: Input, wanted: str | None) -> Finding:
    """Check that the session's joystick is attached, is calibrated and does not drift."""
    if settings.device == "keyboard":
        return Finding("joystick", "ok", "the protocol uses none")
    with ExitStack() as stack:
        try:
            stick = find_joystick(stack, settings, wanted)
            if not stick or not (device := stick.device):
                remedy = "If participants should have one, plug it in."
                return Finding(
                    "joystick", "warning", "none is attached, so keys will drive", remedy
                )
            stick.use(device, device.calibration())
        except UserError as error:
            return failure("joystick", error)
        named = f"{device.name} ({device.identity})"
        if not stick.calibration:
            text = f"{named} is not calibrated"
            return Finding("joystick", "problem", text, "Run `camstudy calibrate`.")
        drift = 0.0
        for _ in range(30):
            time.sleep(0.01)
            stick.pump()
            drift = max(drift, *map(abs, stick.stick()))
    if drift:
        remedy = "Let go of it; or run `camstudy calibrate`, or raise `input.dead_zone`."
        return Finding("joystick", "problem", f"{named} gives {drift:.0%} when at rest", remedy)
    known = "calibrated" if stick.calibration.origin == "calibrated" else "a standard game pad"
    return Finding("joystick", "ok", f"{named} is {known}, and moves nothing at rest")


def rumble(settings: Input, wanted: str | None) -> Finding:
    """Check that the joystick has motors, and run them for a moment."""
    from camstudy.study.desktop.devices.sound_player import need_motors

    with ExitStack() as stack:
        try:
            stick = find_joystick(stack, settings, wanted)
            if not stick or not (device := stick.device):
                return Finding("rumble", "problem", "no game pad is in use")
            need_motors(device)
        except UserError as error:
            return failure("rumble", error)
        device.rumble(0.6, TRIAL_S)
        time.sleep(TRIAL_S)
        device.rumble(0, 0)
    return Finding("rumble", "ok", f"{device.name} has motors, and was told to run them once")


def sound() -> Finding:
    """Check that the sound device takes a tone."""
    from camstudy.stimuli.sound.mixer import Voice
    from camstudy.stimuli.sound.synthesis import tone
    from camstudy.study.desktop.devices.speaker import Speaker

    try:
        with closing(Speaker()) as speaker:
            voice = speaker.mixer.add(Voice(tone(440, TRIAL_S), 0, 1.0, 1))
            until_s = now() + 10 * TRIAL_S
            while speaker.mixer.position < voice.end + len(voice.samples) and now() < until_s:
                time.sleep(0.01)
            driver, played = speaker.describe()["driver"], speaker.mixer.position >= voice.end
    except UserError as error:
        return failure("sound", error)
    if not played:
        return Finding("sound", "problem", f"{driver} takes no samples", "Choose another output.")
    if driver in ("dummy", "disk"):
        text = f"SDL's `{driver}` driver plays to nobody"
        return Finding("sound", "warning", text, "Unset SDL_AUDIODRIVER.")
    return Finding("sound", "ok", f"{driver} took a tone; check that you heard it in both ears")


def screen(described: Mapping[str, Any], refresh: Refresh) -> Iterator[Finding]:
    """Report the renderer, and whether flips are synchronised with the screen."""
    text = "{renderer}; {width_px}×{height_px}, {fov_deg:.4g}° high, quality {quality}"
    text = text.format_map(described)
    if any(word in described["renderer"].lower() for word in SOFTWARE):
        remedy = "The processor is drawing. Install the graphics card's driver."
        yield Finding("renderer", "warning", text, remedy)
    else:
        yield Finding("renderer", "ok", text)
    rate = f"{1 / refresh.period_s:.2f} Hz"
    if refresh.sd_s is None:
        yield Finding(
            "refresh",
            "warning",
            f"flips do not wait for the screen, so camstudy paces them at {rate}",
            "Turn vertical sync on in the graphics driver, and use no remote or virtual desktop.",
        )
    else:
        yield Finding(
            "refresh", "ok", f"{rate}; blank flips vary by {refresh.sd_s * 1e3:.2f} ms (SD)"
        )


def frames(what: str, player: Player) -> Finding:
    """Report a presentation's frame rate and late frames."""
    steps = max(1, len(player.rows) - 1)
    rate_hz = steps / max(player.presentation.t_s, 1e-6)
    text = f"{what}: {player.late_frames} of {steps} late, {rate_hz:.0f} frames/s"
    share = player.late_frames / steps
    if share <= FEW_LATE:
        return Finding("frames", "ok", text)
    remedy = "Close other programs; then try a lower `--quality`, or a lower screen resolution."
    return Finding("frames", "warning" if share <= MANY_LATE else "problem", text, remedy)


def keyboard(hardware: Hardware, wait_s: float, has_own_times: Callable[[], bool]) -> Finding:
    """Ask for key presses, and report where their time stamps came from."""
    sources: Counter[str] = Counter()
    until_s = hardware.now() + wait_s
    while sources.total() < PRESSES and hardware.now() < until_s:
        text = f"Press the space bar {PRESSES} times."
        hardware.show(Page("Keyboard", text, progress=sources.total() / PRESSES))
        sources.update(event.source for event in hardware.wait(until_s) if event.kind == "key")
    if not sources:
        remedy = "Run this again, click on its window, and press when it asks."
        return Finding("keyboard", "not measured", "no key was pressed", remedy)
    text = "presses stamped by " + ", ".join(f"{name}: {n}" for name, n in sources.most_common())
    if has_own_times() or sources["psychtoolbox"] > sources["window"]:
        return Finding("keyboard", "ok", text)
    return Finding(
        "keyboard",
        "warning",
        f"{text}; during motion the window's stamps are good only to a frame",
        "Let Psychtoolbox read the keyboard (on macOS, allow Input Monitoring for the terminal).",
    )


LATENCY = Finding(
    "latency",
    "not measured",
    "from flip to light or sound, and from finger to time stamp",
    "Use a photodiode, a microphone and a key actuator; `display.photodiode` draws the patch.",
)
