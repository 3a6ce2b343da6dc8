"""The strings that a study may put on the screen."""

from collections.abc import Iterator
from typing import Any

from camstudy.core.kinds import Spec
from camstudy.protocols.format import Order
from camstudy.protocols.parts import Part
from camstudy.stimuli.scene import Scene
from camstudy.study.study import Study


def shown_texts(study: Study) -> list[str]:
    """Each once. It errs on the side of too many, since it is used to look for missing glyphs."""
    protocol = study.protocol
    definition = protocol.definition
    found: list[Any] = [definition.text.model_dump(), definition.safety.model_dump()]
    for where, step in protocol.steps:
        if not isinstance(step, Part | Order):
            found.append(data := step.model_dump(exclude={"only", "where", "simulate"}))
            name = data.get("each") or data.get("of_part")
            about = protocol.crossings[name] if name else protocol.host(where)
            if "$" in str(data) or data.get("of_part"):
                found += [definition.groups, about.levels if about else ()]
    scenes: dict[int, Spec[Scene]] = {}
    for trial in study.conditions():
        found.append(study.task(trial).params.model_dump())
        scenes |= {id(recipe.scene): recipe.scene for recipe in study.recipes(trial)}
    found += [list(scene.build(0).captions()) for scene in scenes.values()]
    return list(dict.fromkeys(_strings(found)))


def _strings(data: Any) -> Iterator[str]:
    if isinstance(data, str):
        yield data
    elif isinstance(data, dict | list | tuple):
        for item in data.values() if isinstance(data, dict) else data:
            yield from _strings(item)
