"""Keeping a protocol's completion codes and credit addresses out of what is published.

Whoever has them can claim pay or credit without taking part.
"""

import re
from collections.abc import Iterator
from pathlib import Path

from ruamel.yaml import YAML
from ruamel.yaml.nodes import MappingNode, Node, ScalarNode, SequenceNode

from camstudy.core.documents import LIMIT_MB, plain_value
from camstudy.core.files import read_text, sha256_of, write_atomic
from camstudy.participants.journals.documents import read_document, write_document
from camstudy.participants.storage.versions import MANIFEST, Version

STAND_INS = {"code": "withheld", "url": "https://withheld.invalid/"}
"""Each exit stays, since which ones there are decides how people leave."""

_SCALAR = re.compile(r"((?:[&!]\S*\s+)*).*?(\s*)", re.DOTALL)
"""A value as it is written: any anchor and tag, its text, and the line ends of a block."""


def without_exits(path: Path) -> str:
    """The text of a protocol, with a stand-in for each value under ``online.exits``."""
    text = read_text(path, LIMIT_MB)
    root = YAML(typ="base", pure=True).compose(text)
    spans = {
        (node.start_mark.index, node.end_mark.index): stand_in
        for key, stand_in in STAND_INS.items()
        for node in _found(root, ("online", "exits", None, key))
        if isinstance(node, ScalarNode) and (node.style or plain_value(node.value) is not None)
    }
    for (start, end), stand_in in sorted(spans.items(), reverse=True):
        written = _SCALAR.fullmatch(text[start:end])
        assert written
        text = f'{text[:start]}{written[1]}"{stand_in}"{written[2]}{text[end:]}'
    return text


def withhold_exits(copy: Version) -> None:
    """Put the stand-ins into an export's copy of a version, which keeps the hash that was run."""
    if not copy.load().definition.online.exits:
        return
    write_atomic(copy.path, without_exits(copy.path))
    manifest = read_document(copy.folder / MANIFEST)
    manifest["files"][manifest["protocol"]] = sha256_of(copy.path)
    for way in manifest["resolved"].get("online", {}).get("exits", {}).values():
        way |= {key: stand_in for key, stand_in in STAND_INS.items() if way.get(key)}
    write_document(copy.folder / MANIFEST, manifest)


def _found(node: Node, keys: tuple[str | None, ...]) -> Iterator[Node]:
    """Yield the values that these keys lead to, through merges too. None stands for any key."""
    if not keys:
        yield node
    elif isinstance(node, SequenceNode):
        for merged in node.value:
            yield from _found(merged, keys)
    elif isinstance(node, MappingNode):
        for key, value in node.value:
            if key.value == "<<":
                yield from _found(value, keys)
            elif keys[0] in (None, key.value):
                yield from _found(value, keys[1:])
