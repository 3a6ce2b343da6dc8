"""Rewriting a comparison study for a folder of videos that is laid out as METHOD/SCENE.mp4."""

import io
import os
import re
import sys
from collections import Counter
from dataclasses import dataclass
from math import comb
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.comments import CommentedMap, CommentedSeq
from ruamel.yaml.scalarstring import DoubleQuotedScalarString as Quoted

from camstudy.analysis.data import in_order
from camstudy.analysis.display import counted, joined
from camstudy.core.errors import UserError
from camstudy.core.progress import Warn
from camstudy.protocols.loader import LIMIT_CONDITIONS
from camstudy.protocols.parts import Part
from camstudy.protocols.protocol import Protocol

SUFFIXES = (".mp4", ".mov", ".webm", ".mkv", ".avi", ".gif")
BROKEN = "broken"
"""The folder of plainly bad clips, which become attention checks and are not compared."""
SAMPLE = 40
"""The most trials that a person is given at first."""
_LAYOUT = "Give a folder for each method, with the same file names in each: METHOD/SCENE.mp4."


@dataclass
class ClipFolder:
    """The scenes that each method has a clip of."""

    path: Path
    suffix: str
    found: dict[str, set[str]]
    broken: set[str]

    @property
    def scenes(self) -> list[str]:
        """The scenes that at least two methods have."""
        counts = Counter(scene for scenes in self.found.values() for scene in scenes)
        return in_order({scene for scene, count in counts.items() if count > 1})

    def missing(self) -> dict[str, list[str]]:
        """By method: those of ``scenes`` that it lacks."""
        scenes = self.scenes
        gaps = {method: [s for s in scenes if s not in own] for method, own in self.found.items()}
        return {method: lacking for method, lacking in gaps.items() if lacking}


def read_clip_folder(path: Path, warn: Warn) -> ClipFolder:
    """List a folder's clips, and warn of each that is missing or cannot be used."""
    if not path.is_dir():
        raise UserError("there is no such folder", place=str(path), remedy=_LAYOUT)
    videos = [
        file
        for file in sorted([*path.glob("[!.]*"), *path.glob("[!.]*/[!.]*")])
        if file.suffix.lower() in SUFFIXES and file.is_file()
    ]
    placed = [file for file in videos if file.parent != path]
    suffix = max(kinds := Counter(f.suffix for f in placed), key=kinds.__getitem__, default=".mp4")
    used = {f for f in placed if f.suffix == suffix and "$" not in f.parent.name + f.stem}
    if unused := [file.relative_to(path).as_posix() for file in videos if file not in used]:
        warn(f"Left out, as they are not METHOD/SCENE{suffix} or have a `$`: {_listed(unused)}.")
    found: dict[str, set[str]] = {name: set() for name in in_order({f.parent.name for f in used})}
    for file in used:
        found[file.parent.name].add(file.stem)
    if empty := [f.name for f in sorted(path.glob("[!.]*")) if f.is_dir() and f.name not in found]:
        warn(f"Left out, as they hold no {suffix} file: the folders {_listed(empty)}.")
    clips = ClipFolder(path, suffix, found, found.pop(BROKEN, set()))
    if not (scenes := clips.scenes):
        message = f"no scene has a clip from two methods; {counted(len(found), 'method')} found"
        raise UserError(message, place=str(path), remedy=_LAYOUT)
    if (size := len(scenes) * len(found) * (len(found) - 1)) > LIMIT_CONDITIONS:
        message = f"these clips make {size:,} conditions; the limit is {LIMIT_CONDITIONS:,}"
        raise UserError(message, place=str(path), remedy="Use fewer methods or scenes.")
    every = in_order(set[str]().union(*found.values()))
    for method, own in found.items():
        if lacking := [f"{method}/{scene}{suffix}" for scene in every if scene not in own]:
            warn(f"Missing, so no pair has {'them' if lacking[1:] else 'it'}: {_listed(lacking)}.")
    return clips


def with_clips(protocol: Protocol, text: str, clips: Path, folder: Path, warn: Warn) -> str:
    """Return a protocol's text with its pairs of videos taken from ``clips``.

    The clips stay where they are, and are named by their path from the new study's ``folder``.
    """
    parts = [(at, step) for at, step in protocol.steps if isinstance(step, Part) and _names(step)]
    if not parts:
        raise UserError(
            "this study has no part that shows pairs of videos named ${method}/${scene}.mp4",
            place=str(protocol.path),
            remedy="Leave out --from.",
        )
    found = read_clip_folder(clips, warn)
    home, there = folder.resolve(), clips.resolve()
    near = Path(os.path.relpath(there, home)) if there.drive == home.drive else there
    yaml = YAML()
    yaml.preserve_quotes, yaml.width = True, sys.maxsize  # Folding leaves spaces at lines' ends.
    yaml.indent(mapping=2, sequence=4, offset=2)
    data = yaml.load(text)
    for where, part in parts:
        written = data
        for key in where:
            written = written[key]
        _rewrite(written, part, found, near.as_posix().replace("$", "$$"))
    if any(part.checks for _, part in parts) and not _checks(found, "", len(found.scenes)):
        rules = data.get("exclusion", [])
        data["exclusion"] = [rule for rule in rules if rule["rule"] != "checks"]
        warn(
            "The study has no attention checks. For some, put a few plainly bad clips in "
            f"{clips / BROKEN}, named after their scenes, and make the study again."
        )
    yaml.dump(data, out := io.StringIO())
    return out.getvalue()


def _names(part: Part) -> tuple[str, str] | None:
    """The names of the factors for method and scene, if a part shows pairs of such videos."""
    file = part.scene.get("file", "") if isinstance(part.scene, dict) else ""
    named = re.search(r"\$\{([\w-]+)\}/\$\{([\w-]+)\}\.\w+$", str(file))
    fits = named and named[1] == part.paired and {*named.groups()} == part.factors.keys()
    return (named[1], named[2]) if named and fits else None


def _rewrite(written: Any, part: Part, clips: ClipFolder, path: str) -> None:
    method, scene = _names(part) or ("", "")
    scenes, factors = clips.scenes, written["factors"]
    written["scene"]["file"] = Quoted(f"{path}/${{{method}}}/${{{scene}}}{clips.suffix}")
    factors[scene] = _mapping(levels=_texts(scenes), random=len(scenes) > 1)
    factors[method] = _mapping(levels=_texts(list(clips.found)), paired=True)
    rules = [_mapping(**{method: Quoted(m), scene: _texts(s)}) for m, s in clips.missing().items()]
    checks = _checks(clips, scene, len(part.checks))
    for key, values in (("exclude", rules), ("checks", checks), ("simulate", None)):
        if values and key in written:
            written[key] = values
        elif values:
            written.insert(list(written).index("factors") + 1, key, values)
        elif key in written:
            written.pop(key)
            written.ca.items.pop(key, None)
    if not part.practice:
        having = Counter(one for own in clips.found.values() for one in own)
        written["sample"] = min(SAMPLE, sum(comb(count, 2) for count in having.values()))


def _checks(clips: ClipFolder, scene: str, most: int) -> list[Any]:
    """Pair each broken clip with a method's clip of its scene, on alternate sides."""
    checks: list[Any] = []
    for name in in_order(clips.broken):
        good = next((Quoted(method) for method, own in clips.found.items() if name in own), None)
        if good and len(checks) < most:
            first, second = (BROKEN, good) if len(checks) % 2 else (good, BROKEN)
            checks.append(
                _mapping(**{scene: Quoted(name)}, first=first, second=second, correct=good)
            )
    return checks


def _mapping(**values: Any) -> Any:
    (made := CommentedMap(values)).fa.set_flow_style()
    return made


def _texts(names: list[str]) -> Any:
    """A list in one line. The quotes keep a name such as ``007`` from becoming a number."""
    (made := CommentedSeq(map(Quoted, names))).fa.set_flow_style()
    return made


def _listed(names: list[str]) -> str:
    return joined(names, 200)
