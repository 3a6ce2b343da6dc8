"""The memory and speed of streamed video.

A pair of clips plays in the real window, through the session's own stage, on Xvfb. Its memory is
the whole process's peak, PsychoPy and the software renderer included. The rate of decoding is that
of the stream that feeds the screen, beside FFmpeg's own program converting the same file to RGB.
"""

import gc
import json
import os
import subprocess
import sys
import tempfile
import time
from contextlib import closing
from pathlib import Path

import imageio_ffmpeg
import psutil
from _common import Row, report, xvfb

from camstudy.stimuli.camera import CAMERAS
from camstudy.stimuli.io.video import Clip
from camstudy.stimuli.io.video_stream import VideoStream
from camstudy.stimuli.presentation import Presentation
from camstudy.stimuli.recipe import Recipe
from camstudy.stimuli.scene import SCENES

RATE_HZ = 30
LIMIT_MB, GROWTH_MB, SHARE = 600, 10, 0.8


def _ffmpeg(*arguments) -> None:
    command = [imageio_ffmpeg.get_ffmpeg_exe(), "-v", "error", "-y", *map(str, arguments)]
    subprocess.run(command, check=True)


def _clip(folder: Path, size: str, seconds: int) -> Path:
    """A moving test pattern in H.264: two seconds of it, repeated."""
    piece, whole = folder / f"{size}.mp4", folder / f"{size}-{seconds}.mp4"
    if not piece.exists():
        pattern = f"testsrc2=s={size}:r={RATE_HZ}:d=2"
        _ffmpeg("-f", "lavfi", "-i", pattern, "-preset", "veryfast", "-pix_fmt", "yuv420p", piece)
    _ffmpeg("-stream_loop", seconds // 2 - 1, "-i", piece, "-c", "copy", whole)
    return whole


def _recipe(file: Path) -> Recipe:
    return Recipe(SCENES.spec({"kind": "video", "file": str(file)}), CAMERAS.spec("fixed"))


def _play_pair(file: Path) -> dict[str, float]:
    from camstudy.protocols.format import Definition
    from camstudy.study.desktop.stage import DesktopStage
    from camstudy.study.desktop.window.hardware import open_hardware

    study = Definition.model_validate(
        {"format": 1, "name": "a", "slots": 1, "flow": [{"consent": "a"}]}
    )
    with open_hardware(study.display, study.input, [], windowed=False) as hardware:
        stage = DesktopStage(hardware, study)
        stage.present([_recipe(file)] * 2, side_by_side=True)
    status = dict(line.split(":") for line in Path("/proc/self/status").read_text().splitlines())
    return {
        "peak_mb": int(status["VmHWM"].split()[0]) * 1024 / 1e6,
        "frames": len(stage.players[0].rows),
        "late": max(log.late_frames for log in stage.players),
    }


def _growth_mb(file: Path) -> float:
    """How much memory grows after the first tenth of a clip, played as quickly as it decodes."""
    shown, used = Presentation(_recipe(file)), []
    gc.disable()  # As in a session, while a stimulus moves.
    try:
        for number, frame in enumerate(shown.play(RATE_HZ)):
            frame.scene.picture()
            if number % RATE_HZ == 0:
                used.append(psutil.Process().memory_info().rss / 1e6)
    finally:
        gc.enable()
    settled = len(used) // 10
    return max(used[settled:]) - used[settled]


def _rates_hz(clip: Clip, runs: int) -> tuple[float, float]:
    """Frames a second of our stream and of FFmpeg: the best of several runs in turn."""
    count, ours, theirs = len(clip.times_s()) - 1, [], []
    for _ in range(runs):
        start = time.perf_counter()
        with closing(VideoStream(clip)) as stream:
            for number in range(count):
                stream.frame(number, wait=True)
            ours.append(time.perf_counter() - start)
        start = time.perf_counter()
        _ffmpeg(
            "-i",
            clip.file,
            "-s",
            "{}x{}".format(*clip.size()),
            "-pix_fmt",
            "rgb24",
            "-f",
            "null",
            "-",
        )
        theirs.append(time.perf_counter() - start)
    return count / min(ours), count / min(theirs)


def measure(quick: bool = False) -> list[Row]:
    pair_s, minutes = (6, 1) if quick else (60, 10)
    with tempfile.TemporaryDirectory() as scratch:
        folder, os.environ["CAMSTUDY_HOME"] = Path(scratch), scratch
        file, runs = _clip(folder, "1920x1080", 4 if quick else 10), 1 if quick else 3
        rates = {high: _rates_hz(Clip(file, max_height_px=high), runs) for high in (1080, 540)}
        growth_mb = _growth_mb(_clip(folder, "320x180", 60 * minutes))
        with xvfb() as environment:
            command = [sys.executable, __file__, "--pair", _clip(folder, "1920x1080", pair_s)]
            done = subprocess.run(command, env=environment, stdout=subprocess.PIPE, check=True)
    pair = json.loads(done.stdout.splitlines()[-1])
    return [
        (
            f"Memory, two {pair_s} s 1080p clips side by side",
            f"under {LIMIT_MB} MB",
            f"{pair['peak_mb']:.0f} MB; {pair['late']} of {pair['frames']} frames late in software",
            pair["peak_mb"] < LIMIT_MB,
        ),
        (
            f"Growth of memory over {minutes} min of 180p video",
            f"under {GROWTH_MB} MB",
            f"{growth_mb:.1f} MB",
            growth_mb < GROWTH_MB,
        ),
        *(
            (
                f"Decoding 1080p for a picture {high} pixels high, against FFmpeg",
                f"{SHARE}×",
                f"{ours / theirs:.2f}× ({ours:.0f} against {theirs:.0f} frames/s)",
                ours / theirs >= SHARE,
            )
            for high, (ours, theirs) in rates.items()
        ),
    ]


if __name__ == "__main__":
    if "--pair" in sys.argv:
        print(json.dumps(_play_pair(Path(sys.argv[-1]))))
    else:
        report(measure("--quick" in sys.argv))
