"""A new study folder that is also a game engine's project, with a client in it."""

import shutil
from importlib.resources import files
from pathlib import Path

from camstudy.core.errors import UserError
from camstudy.core.progress import Warn
from camstudy.protocols.shipped import FOLDER_PROTOCOL
from camstudy.study.publishing.study_folder import new_study

CLIENTS = Path(str(files("camstudy.study.engine") / "clients"))


def new_engine_study(folder: Path, engine: str, source: str | None, warn: Warn) -> Path:
    """Write a protocol with the client in that folder of ``CLIENTS``. Nothing is overwritten."""
    client = CLIENTS / engine
    copies = {folder / p.relative_to(client): p for p in client.rglob("*") if p.is_file()}
    if taken := [path for path in copies if path.exists()]:
        raise UserError("this is already there", place=str(taken[0]), remedy="Name a new folder.")
    target = new_study(folder, source or str(CLIENTS / FOLDER_PROTOCOL), warn)
    for copy, path in copies.items():
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(path, copy)
    return target
