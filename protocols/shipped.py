"""Finding a protocol: a file, a study folder, or a study that comes with camstudy."""

from pathlib import Path

from camstudy.core.errors import UserError, suggest
from camstudy.core.files import missing_file

FOLDER_PROTOCOL = "protocol.yaml"

TEMPLATES = Path(__file__).with_name("templates")
"""The protocols that `new` and `demo` start from."""


def shipped() -> dict[str, Path]:
    """The studies that come with camstudy, by name."""
    return {path.stem: path for path in sorted(Path(__file__).parent.glob("*.yaml"))}


def find_protocol(reference: str | Path) -> Path:
    """Find the protocol file for a path, a study folder, or the name of a shipped study."""
    path = Path(reference)
    for candidate in (path, path / FOLDER_PROTOCOL):
        if candidate.is_file():
            return candidate
    if str(reference) in shipped():
        return shipped()[str(reference)]
    if path.is_dir():
        raise missing_file(path / FOLDER_PROTOCOL)
    if path.suffix or len(path.parts) > 1:
        raise missing_file(path)
    raise UserError(
        "there is no such file or shipped study",
        place=str(reference),
        remedy=suggest(reference, shipped()),
    )


def is_shipped(path: Path) -> bool:
    """Whether a protocol file is one of camstudy's own studies, and no copy."""
    return path.resolve() in [study.resolve() for study in shipped().values()]
