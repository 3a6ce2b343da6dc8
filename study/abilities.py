"""What each stage can show and record. Whatever is not listed here is refused.

An ability is named after the key of the protocol that asks for it; ``needs.py`` finds the names.
"""

from collections.abc import Collection
from typing import NamedTuple

_MEANINGS = {
    "scene": "one of camstudy's own scenes",
    "scene.external": "a scene that a game engine draws",
    "own_camera": "in a part that leaves the camera to the engine",
    "own_input": "of input that only the engine reads",
    "control": "the participant drives the camera or the scene",
    "input.joystick": "`input.device` insists on one",
    "question.several": "tick all that apply",
    "task.listen": "as in `detect`",
    "task.perform": "as in `adjust` and `reproduce`",
    "task.side_by_side": "several presentations at once, as in `rank`",
    "task.loop": "they play on above the question",
}
"""For the names, or their beginnings, that are no key of a protocol."""


class Abilities(NamedTuple):
    """A stage's declaration."""

    where: str
    """Completes "This cannot run ..."."""
    names: frozenset[str]
    remedies: dict[str, str]
    """For what it lacks: by name, or by a name's beginning. The empty name has the usual one."""


def _names(text: str) -> frozenset[str]:
    return frozenset(text.split())


_EVERYWHERE = _names("""
    step.consent step.instructions step.break step.questionnaire step.reveal
    question.likert question.slider question.choice question.rank question.number question.text
    task.present task.labels task.hint task.then task.ask task.listen task.tell
    until.time_s until.distance_m until.goal
""")
_OPTICS = _names("view.fov_deg display.fov_deg display.screen_height_m display.distance_m")
_DRAWN_BY_US = _names("""
    scene view.vignette view.crosshair sound.footsteps sound.track sound.cues sound.volume
    question.several task.side_by_side task.loop
""")
_LIVE = _names("""
    control.throttle control.steer control.walk control.look control.action
    until.key view.delay_s markers
""")
_ONLY_HERE = _names("""
    task.perform during rumble.footsteps rumble.cues display.photodiode input.joystick
""")
_NEEDS_ENGINE = "Use `camstudy run` with --engine PORT."

WINDOW = Abilities(
    "in camstudy's window",
    _EVERYWHERE | _OPTICS | _DRAWN_BY_US | _LIVE | _ONLY_HERE,
    {"": "Remove it.", "scene.external": _NEEDS_ENGINE},
)
CLIPS = Abilities(
    "online",
    _EVERYWHERE | _OPTICS | _DRAWN_BY_US,
    {
        "": "Remove it, or run this in the lab with `camstudy run`.",
        "scene.external": _NEEDS_ENGINE,
        "during": "Make shorter trials with `task: rate`, or run this part in the lab.",
        "control": "A browser plays clips that were made ahead. Choose settings in which the "
        "participant only watches, or run this part in the lab.",
    },
)

CLIENT_WORDS = {
    "several": _names("question.several"),
    "vignette": _names("view.vignette"),
    "crosshair": _names("view.crosshair own_camera.view.crosshair"),
    "joystick": _names("input.joystick"),
    "pictures": _names("question.several view.crosshair own_camera.view.crosshair input.joystick"),
}
"""What an engine's client gains by each word in the ``shows`` of its `hello`."""


def shipped_clients(words: Collection[str]) -> str:
    """Say which of our clients can show what these words stand for."""
    if "vignette" in words:
        return "Only the Godot clients of `camstudy new --engine` show a vignette, on a monitor."
    return "Any client from this version's `camstudy new --engine` will do."


def engine_abilities(shows: Collection[str]) -> Abilities:
    """Return the abilities of an engine whose client declares these words. Others are ignored.

    One that declares nothing has what the first release's messages asked of every client.
    """
    names, optics = _EVERYWHERE | _LIVE | {"scene.external"}, _OPTICS | {"own_camera.view.fov_deg"}
    in_settings = "it in the scene's `settings` and apply it in the engine."
    remedies = dict.fromkeys(("sound", "rumble"), f"Pass {in_settings}") | {
        "": "Remove it, or use one of camstudy's own scenes, in its own window.",
        "scene": "Use `scene: {kind: external}`.",
        "task.side_by_side": "Show them one after the other.",
        "own_camera": f"Give the part a `camera`, or pass {in_settings}",
        "own_camera.display": "Give the part a `view` with `fov_deg`.",
        "own_input": f"Give the part a `camera` that the participant drives, or pass {in_settings}",
    }
    for word, gained in reversed(CLIENT_WORDS.items()):
        remedies |= dict.fromkeys(
            gained,
            f"{shipped_clients([word])} If your own client shows this, "
            f'add "{word}" to the `shows` of its `hello`.',
        )
    if "headset" in shows:
        remedies |= dict.fromkeys(optics, "A headset has its own field of view. Remove it.")
    else:
        names |= optics
    names = names.union(*(CLIENT_WORDS.get(word, ()) for word in shows))
    return Abilities("in this game engine", names, remedies)


ANY_ENGINE = engine_abilities(CLIENT_WORDS)._replace(where="in a game engine")
"""The most that a client can declare."""


def described(name: str) -> str:
    """Return an ability's name in backticks, with its meaning unless it is a protocol's key."""
    meaning = look_up(_MEANINGS, name)
    return f"`{name}` ({meaning})" if meaning else f"`{name}`"


def look_up(table: dict[str, str], name: str) -> str:
    """Return the entry of a name, or else of its longest beginning, or else nothing."""
    while name and name not in table:
        name = name.rpartition(".")[0]
    return table.get(name, "")
