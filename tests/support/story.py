"""A small story to vary, and presentations of it."""

from camstudy.core.params import Files
from camstudy.stimuli.camera import CAMERAS
from camstudy.stimuli.controls import IDLE
from camstudy.stimuli.presentation import Presentation
from camstudy.stimuli.recipe import Recipe
from camstudy.stimuli.scene import SCENES

STORY = """\
format: 1
title: Small
duration_s: 8
set:
  room: {size_m: [10, 8]}
  furniture:
    table: {kind: table, at_m: [7, 4]}
    stool: {kind: chair, at_m: [8, 7], heading_deg: -90}
    trunk: {kind: chest, at_m: [9, 1]}
viewer: {at_m: [2, 4]}
actors:
  ann: {at_m: [7.7, 4], heading_deg: 180}
  bob: {at_m: [9, 6]}
props:
  ball: {kind: ball, at: [7.2, 4, 0.75]}
script:
  - {at_s: 0.5, who: ann, say: Hello, for_s: 1}
  - {at_s: 2, who: ann, take: ball}
events:
  lift:
    at_s: 4
    for_s: 2
    see: [ball]
    viewpoints:
      - {at_m: [5, 4], heading_deg: 0}
"""


def write_story(folder, *changes, script=(), furniture=(), text=STORY):
    """The story with each (old, new) text replaced, and more actions and furniture."""
    more = [
        ("events:\n", "".join(f"  - {{{line}}}\n" for line in script) + "events:\n"),
        ("viewer:", "".join(f"    {line}\n" for line in furniture) + "viewer:"),
    ]
    for old, new in [*more, *changes]:
        assert old in text
        text = text.replace(old, new, 1)
    path = folder / f"story-{len(list(folder.iterdir()))}.yaml"
    path.write_text(text, "utf-8")
    return path


def present(story, seed=0, scene=None, **camera):
    spec = SCENES.spec({"kind": "story", "story": str(story)} | (scene or {}), files=Files())
    return Presentation(Recipe(spec, CAMERAS.spec({"kind": "navigation"} | camera), seed))


def run(shown, until_s=None, controls=IDLE, hz=60):
    """Hold the controls to a time or to the end; gives each frame's columns."""
    rows = []
    while not shown.finished and (until_s is None or shown.t_s < until_s - 1e-9):
        shown.step(1 / hz, controls)
        rows.append(dict(zip(shown.columns, shown.row(), strict=True)))
    return rows
