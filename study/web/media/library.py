"""A folder of prepared clips, and finding the one that shows some recipes.

``clips/`` holds the files that browsers get, each named by the hash of its bytes. ``index/`` says
which clip shows what, and ``frames/`` holds the frame logs. Those two must stay on the server.
"""

import gzip
import hashlib
import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache
from importlib import import_module
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from camstudy.core.cache import code_hash, content_hash
from camstudy.core.errors import UserError
from camstudy.core.files import write_atomic
from camstudy.core.kinds import Spec
from camstudy.core.stream import Stream
from camstudy.participants.journals.frames import EncodedFrames
from camstudy.protocols.factors import Levels
from camstudy.protocols.media import MediaSettings
from camstudy.protocols.schedule import Trial
from camstudy.stimuli.camera import CAMERAS
from camstudy.stimuli.recipe import Recipe
from camstudy.stimuli.scene import SCENES
from camstudy.stimuli.scenes.image import ImageScene
from camstudy.stimuli.scenes.video import Video
from camstudy.study.plugins import plug_in_classes
from camstudy.study.session.stage import WriteFrames
from camstudy.study.study import Study
from camstudy.study.web.media.needs import open_staircase, shown_in

NAME_DIGITS = 32
_PUBLIC = "name size_bytes width_px height_px duration_s n_frames tiles background sound"
_MAKERS = (
    "camstudy.stimuli",
    "camstudy.core.stream",
    "camstudy.core.text",
    "camstudy.study.stage",
    "camstudy.study.playback",
    "camstudy.study.web.media",
)
"""The code that makes a clip and its frame log. A correction to it gives new clips."""


@dataclass(frozen=True)
class Media:
    """One prepared clip, which shows one presentation or several together."""

    folder: Path
    name: str
    size_bytes: int
    width_px: int
    height_px: int
    duration_s: float
    n_frames: int
    tiles: list[list[float]]
    """The left, top, width and height of each presentation, as shares of the picture."""
    background: str
    event_s: float | None
    """The time of the first frame that shows an event. A browser must not be told."""
    presentations: list[dict[str, Any]]
    """What the journal says of each presentation, with ``frames`` naming a file of this folder."""
    sound: bool = False
    """Whether it has a sound track, and so must not be played muted."""
    later_s: Sequence[float] = ()
    """The times of the further events. A browser must not be told."""

    def for_browser(self) -> dict[str, Any]:
        """What a browser needs to play the clip. None of it tells what the clip shows."""
        return {name: getattr(self, name) for name in _PUBLIC.split()}

    def records(self, write: WriteFrames, first: int = 1, **played: Any) -> list[dict[str, Any]]:
        """Return a trial's ``presentations``, and store their frame logs, numbered from ``first``.

        ``played`` adds what only the browser knows, such as ``onset_s`` and ``late_frames``.
        """
        records = []
        for number, one in enumerate(self.presentations, first):
            stored = write(number, _frame_log(self.folder, one["frames"]))
            records.append({**one, **played, "frames": stored, "media": self.name})
        return records


class MediaLibrary:
    """The clips of one study. Once ``prepare_media`` has returned it, any thread may use it."""

    def __init__(self, study: Study, folder: Path, settings: MediaSettings) -> None:
        self.study, self.folder, self.settings = study, folder, settings
        self._media: dict[str, Media] = {}
        self._paths: dict[str, Path] = {}
        self._identities: dict[object, tuple[Recipe, str]] = {}

    def find(self, recipes: Sequence[Recipe]) -> Media:
        """Return the clip in which these recipes play together. Their seed picks the take."""
        if (media := self._media.get(self.key(recipes))) is None:
            raise UserError(
                "a task showed something that was not rendered ahead",
                place=str(self.study.protocol.path),
                remedy="Online, have a task show the recipes it is given, whatever the answers.",
            )
        return media

    def ahead(self, trial: Trial, levels: Levels | None = None) -> list[Media]:
        """Return the clips of a trial, or none if it has a staircase whose level is not given."""
        if levels is None and open_staircase(self.study, trial):
            return []
        return [self.find(together) for together in shown_in(self.study, trial, levels)]

    def path(self, name: str) -> Path | None:
        """Return the file of one of this study's clips, or None for any other name."""
        return self._paths.get(name)

    def clips(self) -> list[Media]:
        """Every distinct clip."""
        return list({media.name: media for media in self._media.values()}.values())

    def describe(self) -> dict[str, Any]:
        """How the clips were made, for the record."""
        quality = self.study.protocol.definition.display.quality
        return {"codec": "H.264 4:2:0, BT.709", "quality": quality, **self.settings.model_dump()}

    def take_of(self, recipe: Recipe) -> int:
        """The take, from 1, that stands in for a recipe's seed."""
        return recipe.seed % self.settings.takes + 1

    def seed_of(self, take: int) -> int:
        """The seed with which a take is rendered."""
        return Stream(self.study.protocol.seed, "take", take).below(2**31)

    def key(self, recipes: Sequence[Recipe]) -> str:
        """A digest of all that decides a clip, which is the same on every computer."""
        return digest([(self.identity(one), self.take_of(one)) for one in recipes])

    def identity(self, recipe: Recipe) -> str:
        """A digest of all that decides a presentation's pictures and sound, apart from its take."""
        if recipe.condition not in self._identities:
            home = self.study.protocol.path.absolute().parent
            files = [
                (_short_path(path, home), content_hash(path))
                for path in _files_in([recipe.scene, recipe.camera, recipe.sound.by_cue])
            ]
            drawn = None if is_footage(recipe) else self._drawing
            settings = self.settings.model_dump(exclude={"takes"})
            modules = {*_MAKERS, *(_package_of(cls) for cls in plug_in_classes(recipe))}
            code = sorted(_code_of(name) for name in modules if name)
            found = digest([code, settings, recipe.as_data(False), files, drawn])
            # The recipe is kept so that no other can come to have its `condition`.
            self._identities[recipe.condition] = recipe, found
        return self._identities[recipe.condition][1]

    def load(self, key: str) -> bool:
        """Read a clip's entry from the folder. Return False if any of it is missing or damaged."""
        try:
            media = Media(self.folder, **json.loads(self._entry(key).read_bytes()))
            path = self.folder / "clips" / media.name
            whole = media.name in self._paths or media.name == name_for(path)
            for log in (one["frames"] for one in media.presentations):
                whole &= log == name_for(self.folder / "frames" / log)
        except (OSError, ValueError, TypeError, KeyError):
            return False
        if whole:
            self._media[key], self._paths[media.name] = media, path
        return whole

    def add(self, key: str, media: Media) -> None:
        """Write the entry of a clip that is in the folder."""
        fields = {name: value for name, value in vars(media).items() if name != "folder"}
        write_atomic(self._entry(key), as_json(fields))
        self._media[key] = Media(self.folder, **json.loads(as_json(fields)))
        self._paths[media.name] = self.folder / "clips" / media.name

    def load_columns(self) -> bool:
        """Give the study the frame logs' columns, if they are in the folder.

        It would otherwise start every camera to learn them, and a server may lack their physics.
        """
        try:
            self.study.frame_columns = json.loads(self._columns_entry().read_bytes())
        except (OSError, ValueError):
            return False
        return True

    def add_columns(self) -> None:
        """Write the frame logs' columns."""
        write_atomic(self._columns_entry(), as_json(self.study.frame_columns))

    def _columns_entry(self) -> Path:
        shown = self.study.distinct_recipes(by_part=True)
        return self._entry(digest([(trial.part, self.identity(recipe)) for trial, recipe in shown]))

    def _entry(self, key: str) -> Path:
        return self.folder / "index" / f"{key}.json"

    @cached_property
    def _drawing(self) -> list[object]:
        """What any drawn scene may depend on: the display, the seed, plug-ins and textures."""
        protocol = self.study.protocol
        footage = [r.scene for _, r in self.study.distinct_recipes() if is_footage(r)]
        others = set(protocol.files.named) - set(_files_in(footage))
        display = protocol.definition.display
        return [display.fov(), display.quality, protocol.seed, sorted(map(content_hash, others))]


@cache
def _code_of(name: str) -> str:
    """A digest of a module's source, or of all that is in a package."""
    module = import_module(name)
    if not hasattr(module, "__path__"):
        return code_hash([Path(str(module.__file__))])
    folders = [Path(folder) for folder in module.__path__]
    return code_hash(file for x in folders for kind in ("*.py", "*.glsl") for file in x.rglob(kind))


def _package_of(cls: type) -> str | None:
    """The installed package that a kind comes from. A study's own files are hashed as files."""
    name = cls.__module__.partition(".")[0]
    installed = any(cls in registry.installed() for registry in (CAMERAS, SCENES))
    return name if installed else None


@lru_cache(maxsize=2048)
def _frame_log(folder: Path, name: str) -> EncodedFrames:
    return EncodedFrames(json.loads(gzip.decompress((folder / "frames" / name).read_bytes())))


def is_footage(recipe: Recipe) -> bool:
    """Whether a recipe shows a video or image file, which needs no takes."""
    return recipe.scene.cls in (Video, ImageScene)


def name_for(path: Path) -> str:
    """The name that a file should have: the hash of its bytes, and its suffix."""
    return content_hash(path)[:NAME_DIGITS] + path.suffix


def as_json(data: object) -> str:
    """Write data as JSON, with NumPy's numbers and arrays as plain ones."""
    return json.dumps(data, default=lambda value: value.tolist())


def digest(data: object) -> str:
    """A hash of JSON data, short enough for a file's name."""
    return hashlib.sha256(as_json(data).encode()).hexdigest()[:NAME_DIGITS]


def _short_path(path: Path, home: Path) -> tuple[str, ...]:
    """Enough of a path to tell it from others, and nothing that differs between computers."""
    return path.relative_to(home).parts if path.is_relative_to(home) else path.parts[-2:]


def _files_in(value: object) -> Iterator[Path]:
    """Yield the files that some parameters name, however deeply."""
    if isinstance(value, Path):
        yield value
    elif isinstance(value, Spec):
        yield from _files_in(value.params)
    elif isinstance(value, BaseModel):
        yield from _files_in(dict(value))
    elif isinstance(value, Mapping | list | tuple):
        for item in value.values() if isinstance(value, Mapping) else value:
            yield from _files_in(item)
