"""Perceptual user studies of virtual cameras.

The names here are the public Python interface. They load on first use, so that the command line
starts quickly.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from camstudy.core.errors import UserError
    from camstudy.core.params import Params
    from camstudy.core.stream import Stream
    from camstudy.stimuli.camera import Camera
    from camstudy.stimuli.controls import Controls
    from camstudy.stimuli.pose import Pose
    from camstudy.stimuli.scene import Scene
    from camstudy.study.task import Task

__version__ = "0.1.0"
__all__ = ["Camera", "Controls", "Params", "Pose", "Scene", "Stream", "Task", "UserError"]

_HOMES = {
    "Camera": "stimuli.camera",
    "Controls": "stimuli.controls",
    "Params": "core.params",
    "Pose": "stimuli.pose",
    "Scene": "stimuli.scene",
    "Stream": "core.stream",
    "Task": "study.task",
    "UserError": "core.errors",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'camstudy' has no attribute {name!r}")
    return getattr(import_module(f"camstudy.{_HOMES[name]}"), name)
