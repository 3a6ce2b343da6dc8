"""The cost of submitting a frame beside PsychoPy's 3D stimuli, and frame rates in software.

It needs Linux and Xvfb, and draws in a PsychoPy window of 960 × 600 on Mesa's software renderer.
Submitting is the CPU time of the drawing thread, in which Mesa also transforms the vertices.
Importing ``psychopy.visual`` leaves pyglet checking for an error after every OpenGL call, which
camstudy turns off. PsychoPy is timed both ways.
"""

import ctypes
import gc
import json
import subprocess
import sys
import time
from itertools import product
from statistics import median

from _common import Row, report, xvfb

SIZE = 960, 600
BOXES = [(6.0 + n % 5, n // 5 % 8 - 3.5, n // 40 - 2.0) for n in range(200)]
BOX_M = 0.3
SET_UPS = "as it comes", "with pyglet's error checks off"
QUALITIES = "low", "medium"
"""Submitting is measured at the last. In software, high is the same as medium."""
WALKS = {
    "Museum": ("museum", {"kind": "gait", "mode": "run"}, 2.5),
    "Story": ("story", {"kind": "navigation"}, None),
    "Course, with a vignette,": ("course", {"kind": "follow"}, 30),
    "Corridor, with a vignette,": ("corridor", {"kind": "gait", "drive": "free"}, 10),
    "Targets, with a vignette,": ("targets", {"kind": "free"}, 10),
}
"""A scene, a camera and how long it lasts. The frames that are drawn are spread over all of it."""
VIGNETTED = "course", "corridor", "targets"


def _theirs(window):
    from psychopy import visual

    window.lights = [visual.LightSource(window, pos=(0, 5, 5), diffuseColor=(1, 1, 1))]
    paint = visual.BlinnPhongMaterial(window, diffuseColor=(0.6, 0, -0.5))
    boxes = [
        visual.BoxStim(window, size=BOX_M, pos=(-y, z, -x), useMaterial=paint) for x, y, z in BOXES
    ]
    window.scrWidthCM, window.scrDistCM = 96.0, 52.0  # A vertical field of view of 60°.
    window.scrWidthPIX = SIZE[0]

    def draw(shift_m):
        window.setPerspectiveView()
        window.useLights = True
        for box, (x, y, z) in zip(boxes, BOXES, strict=True):
            if shift_m is not None:
                box.pos = -y, z + shift_m, -x
            box.draw()
        window.useLights = False
        window.resetEyeTransform()

    return draw


def _ours(renderer, moving):
    from camstudy.stimuli.frame import Frame
    from camstudy.stimuli.geometry.model import Model, Placement
    from camstudy.stimuli.geometry.shapes import box
    from camstudy.stimuli.pose import Lens, Pose
    from camstudy.stimuli.renderer.packing import Packed, pack_model
    from camstudy.stimuli.renderer.renderer import Viewport

    cube, names = box((BOX_M,) * 3, "#cc8040"), [str(n) for n in range(len(BOXES) * moving)]
    model = Model([] if moving else [cube.moved(*at) for at in BOXES])
    packed = Packed(pack_model(model, dict.fromkeys(names, cube), renderer.per_page))

    def draw(shift_m):
        places = zip(names, BOXES, strict=False)
        placed = {name: Placement((x, y, z + shift_m)) for name, (x, y, z) in places}
        renderer.draw(Frame(Pose(), Lens(), placements=(placed, {})), packed, Viewport(0, 0, *SIZE))

    return draw


def _error_checks():
    """A function that turns pyglet's checks on or off, as its option would have on import."""
    import pyglet.gl

    functions = [f for f in vars(pyglet.gl).values() if isinstance(f, ctypes._CFuncPtr)]
    checks = [(f, f.errcheck) for f in functions if f.errcheck]
    if not checks:
        raise RuntimeError("PsychoPy has turned the error checks off")

    def switch(on):
        for function, check in checks:
            if on:
                function.errcheck = check
            else:
                del function.errcheck

    return switch


def _submit_ms(window, draws, moving, frames, check_errors):
    """Each frame's time for each way of drawing. They take turns, and each must show the boxes.

    The rasteriser is idle when a turn starts, and the order rotates, so that none pays for the
    one before it. No collection of garbage falls into a turn.
    """
    import numpy as np

    from camstudy.stimuli.renderer.opengl import gl

    spent = [[] for _ in draws]
    gc.disable()
    for frame, turn in product(range(frames), range(len(draws))):
        draw, checked = draws[which := (frame + turn) % len(draws)]
        check_errors(checked)
        gl.glFinish()
        start = time.thread_time()
        draw(frame / 1000 if moving else None)
        gl.glFlush()
        spent[which].append(1000 * (time.thread_time() - start))
        if frame == 0:
            pixels = np.asarray(window.getMovieFrame("back"), int)
            if not 0.05 < (pixels[..., 0] > pixels[..., 2] + 30).mean() < 0.5:
                raise RuntimeError("the boxes were not drawn")
        window.flip()
    gc.enable()
    return spent


def _submit_row(name, how, theirs, ours):
    """Ratios are taken within a frame, since the machine's speed drifts between frames."""
    ratios = [a / b for a, b in zip(theirs, ours, strict=True)]
    size = len(ratios) // 5
    fifths = [median(ratios[i * size : (i + 1) * size]) for i in range(5)]
    what = f"CPU time to submit {len(BOXES)} {name} boxes, against PsychoPy {how}"
    measured = (
        f"{median(ratios):.1f}× less ({median(ours):.2f} ms against {median(theirs):.1f} ms; "
        f"{min(fifths):.1f}× to {max(fifths):.1f}× over fifths of the run)"
    )
    return what, "15× less", measured, median(ratios) >= 15


def _frame_ms(window, renderer, scene, camera, time_s, frames):
    from camstudy.stimuli.camera import CAMERAS
    from camstudy.stimuli.presentation import Presentation
    from camstudy.stimuli.recipe import Recipe
    from camstudy.stimuli.renderer.opengl import gl
    from camstudy.stimuli.renderer.packing import Packer
    from camstudy.stimuli.renderer.renderer import Viewport
    from camstudy.stimuli.scene import SCENES
    from camstudy.stimuli.view import ViewParams

    view = ViewParams(vignette=0.5 if scene in VIGNETTED else None)
    specs = SCENES.spec(scene), CAMERAS.spec(camera)
    shown = Presentation(Recipe(*specs, until_time_s=time_s, view=view))
    viewport, times = Viewport(0, 0, *SIZE), []
    packer = Packer(renderer.per_page)
    renderer.prepare([packer.frame(shown)], [viewport])
    for _ in shown.play(60):
        if shown.t_s >= shown.end_s * len(times) / frames:
            start, cpu = time.perf_counter(), time.process_time()
            renderer.draw(*packer.frame(shown), viewport)
            window.flip()
            gl.glFinish()
            times.append((time.perf_counter() - start, time.process_time() - cpu))
    return [1000 * sum(column) / len(times) for column in zip(*times, strict=True)]


def _child(frames):
    from psychopy import visual

    from camstudy.stimuli.renderer.renderer import Renderer

    window = visual.Window(SIZE, checkTiming=False, waitBlanking=False, gammaErrorPolicy="ignore")
    found, check_errors = {}, _error_checks()
    check_errors(False)
    for quality in QUALITIES:
        renderer = Renderer(quality)
        for name, walk in WALKS.items():
            found[f"{name} {quality}"] = _frame_ms(window, renderer, *walk, frames)
    theirs = _theirs(window)
    for name, moving in [("still", False), ("moving", True)]:
        draws = [(theirs, True), (theirs, False), (_ours(renderer, moving), False)]
        found[name] = _submit_ms(window, draws, moving, frames, check_errors)
    print(json.dumps(found))
    window.close()


def measure(quick: bool = False) -> list[Row]:
    command = [sys.executable, __file__, "child", "20" if quick else "150"]
    with xvfb() as environment:
        environment["LIBGL_ALWAYS_SOFTWARE"] = "1"
        output = subprocess.check_output(command, env=environment, text=True)
    found = json.loads(next(line for line in output.splitlines() if line.startswith("{")))
    rows = []
    for (index, how), name in product(enumerate(SET_UPS), ("still", "moving")):
        rows.append(_submit_row(name, how, found[name][index], found[name][-1]))
    for quality in QUALITIES:
        rates = {name.split(",")[0].lower(): 1000 / found[f"{name} {quality}"][0] for name in WALKS}
        what = f"Frames a second in software, {SIZE[0]}×{SIZE[1]}, quality {quality}"
        measured = ", ".join(f"{name} {rate:.0f}" for name, rate in rates.items())
        rows.append((what, "30 in every scene", measured, min(rates.values()) >= 30))
    return rows


if __name__ == "__main__":
    if sys.argv[1:2] == ["child"]:
        _child(int(sys.argv[2]))
    else:
        report(measure("--quick" in sys.argv))
