"""Steps every camera in every 3D scene: `python bare_stepping.py FOLDER full|bare`.

The `full` run keeps what the readers and builders give. The `bare` run can import only the
libraries of stepping. Where a reader or a builder then fails, it takes the kept result, and notes
who asked for it.
"""

import pickle
import sys
from collections import defaultdict
from importlib import import_module
from itertools import product
from pathlib import Path

EXAMPLES = Path(__file__).parents[2] / "examples"
PYDANTIC = {
    "pydantic",
    "pydantic_core",
    "annotated_types",
    "typing_extensions",
    "typing_inspection",
}
ALLOWED = {"camstudy", "numpy", *PYDANTIC, *sys.stdlib_module_names}
RIGGED = {"rig", "dolly", "blend", "outside", "terrain"}
"""The kinds that hold the rig or its cart by default. They come last, and may import MuJoCo."""
READERS_AND_BUILDERS = [
    "scene._solid_triangles",
    "story.story.read_yaml",
    "story.story_set.convex_outline",
    "io.models.files._side_files",
    "io.models.files._triangles",
    "cameras.recorded.read_path",
]
PARAMS = {
    "model": {"file": str(EXAMPLES / "own-scene" / "colonnade.obj"), "target_m": [5, 0, 1]},
    "path": {"speed_m_s": 1, "waves": [{"frequency_hz": 2, "roll_deg": 3}]},
    "recorded": {"file": str(EXAMPLES / "recorded-path" / "steadied.txt")},
}


class Refusal:
    def find_spec(self, name, path, target=None):
        if not (path or name in ALLOWED or name.startswith("_sysconfigdata")):
            raise ModuleNotFoundError(f"stepping may not import {name}", name=name)


class Run:
    def __init__(self, kept):
        self.kept, self.asked, self.played, self.case = kept, defaultdict(set), {}, None

    def watch(self, name):
        import numpy as np

        module, _, attribute = name.rpartition(".")
        module = import_module(f"camstudy.stimuli.{module}")
        real = getattr(module, attribute)

        def watched(first, *rest):
            key = name, getattr(first, "kind", None) or repr(np.asarray(first).tolist())
            try:
                self.kept[key] = real(first, *rest)
            except ModuleNotFoundError:
                self.asked[attribute].add(self.case)
            return self.kept[key]

        setattr(module, attribute, watched)

    def play(self, scene, camera):
        from camstudy.stimuli.camera import CAMERAS
        from camstudy.stimuli.input_mapping import RawInput
        from camstudy.stimuli.player import Player
        from camstudy.stimuli.recipe import Recipe
        from camstudy.stimuli.scene import SCENES

        self.case = scene, camera
        kind, _, drive = camera.partition(" ")
        specs = (
            SCENES.spec({"kind": scene} | PARAMS.get(scene, {})),
            CAMERAS.spec(
                {"kind": kind} | PARAMS.get(kind, {}) | ({"drive": drive} if drive else {})
            ),
        )
        player, frames = Player(Recipe(*specs, seed=3)), []
        for number in range(30):
            player.log(number / 10)
            frames.append(player.presentation.frame())
            player.step(0.1, RawInput(held={"up"}, counts=(20, 2)))
        poses = [tuple(frame.seen) for frame in frames]
        self.played[self.case] = poses, repr((player.table(), player.record(), frames[-1]))


def main(folder, how):
    if how == "bare":
        sys.meta_path.insert(0, Refusal())
    from camstudy.stimuli.camera import CAMERAS
    from camstudy.stimuli.scene import SCENES

    run = Run(pickle.loads((folder / "kept").read_bytes()) if how == "bare" else {})
    for name in READERS_AND_BUILDERS:
        run.watch(name)
    scenes = [kind for kind in SCENES.built_in() if kind not in ("image", "video")]
    cases = product(scenes, [*CAMERAS.built_in(), "gait free"])
    for case in sorted(cases, key=RIGGED.isdisjoint, reverse=True):
        if RIGGED.intersection(case):
            ALLOWED.add("mujoco")
        run.play(*case)
    (folder / "kept").write_bytes(pickle.dumps(run.kept))
    (folder / how).write_bytes(pickle.dumps((run.played, dict(run.asked))))


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2])
