"""Small videos whose frames can be told apart."""

import subprocess
from pathlib import Path

import imageio_ffmpeg
import numpy as np

from camstudy.stimuli.camera import CAMERAS
from camstudy.stimuli.io.video_writer import VideoWriter
from camstudy.stimuli.presentation import Presentation
from camstudy.stimuli.recipe import Recipe
from camstudy.stimuli.scene import SCENES

SAMPLES = Path(__file__).parents[1] / "data" / "media"


def ffmpeg(*arguments):
    """Run FFmpeg's own program, to make files that our writer did not."""
    command = [imageio_ffmpeg.get_ffmpeg_exe(), "-v", "error", "-y", *map(str, arguments)]
    return subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout


def write_counter(path, rate_hz=25, frames=25):
    """A clip whose frame n is a grey of 10 n."""
    with VideoWriter(path, (64, 32), rate_hz) as writer:
        for number in range(frames):
            writer.write(np.full((32, 64, 3), 10 * number))
    return path


def shown(kind, file, until_s=None, **params):
    scene = SCENES.spec({"kind": kind, "file": str(file), **params})
    return Presentation(Recipe(scene, CAMERAS.spec("fixed"), until_time_s=until_s))


def number_on(presentation):
    return round(presentation.scene.picture().pixels.mean() / 10)
