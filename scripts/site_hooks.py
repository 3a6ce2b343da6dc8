"""MkDocs hooks that bring the README, the changelog and the examples into the site."""

import re
from pathlib import Path

from mkdocs.config.defaults import MkDocsConfig
from mkdocs.structure.files import File, Files
from mkdocs.structure.pages import Page

ROOT = Path(__file__).resolve().parent.parent
_LANGUAGES = {".yaml": "yaml", ".py": "python", ".csv": "text", ".conf": "nginx", ".service": "ini"}
_SHOWN_BYTES = 4000
"""A longer file of an example is only linked to."""


def on_files(files: Files, config: MkDocsConfig) -> Files:
    """Add the README as the front page, every example's files, and a page for each example."""
    files.append(File.generated(config, "index.md", abs_src_path=str(ROOT / "README.md")))
    files.append(File.generated(config, "CHANGELOG.md", abs_src_path=str(ROOT / "CHANGELOG.md")))
    for path in sorted((ROOT / "examples").rglob("*")):
        uri = path.relative_to(ROOT).as_posix()
        if path.is_file() and "__pycache__" not in uri:
            files.append(File.generated(config, uri, abs_src_path=str(path)))
        elif path.is_dir() and path.parent.name == "examples":
            files.append(File.generated(config, f"{uri}/index.md", content=_listing(path)))
    return files


def _listing(folder: Path) -> str:
    lines = [f"# Example: {folder.name}"]
    for path in sorted(folder.rglob("*"), key=lambda path: (path.suffix != ".yaml", path)):
        name = path.relative_to(folder).as_posix()
        if path.is_file() and "__pycache__" not in name:
            lines.append(f"[{name}]({name})")
            if path.suffix in _LANGUAGES and path.stat().st_size < _SHOWN_BYTES:
                lines.append(f"```{_LANGUAGES[path.suffix]}\n{path.read_text('utf-8')}```")
    return "\n\n".join(lines)


def on_page_markdown(markdown: str, page: Page, **_: object) -> str:
    """Turn links that work in the repository into links that work in the site.

    The source code is not in the site, so a link to it becomes plain text.
    """
    if page.file.src_uri in ("index.md", "CHANGELOG.md"):
        markdown = markdown.replace("](docs/", "](")
    markdown = markdown.replace("../CHANGELOG.md", "CHANGELOG.md")
    markdown = markdown.replace("../README.md", "index.md").replace("../examples/", "examples/")
    markdown = re.sub(
        r"\[([^]]+)\]\((?:\.\./)+(?:stimuli|study|protocols)/[^)]*\)", r"\1", markdown
    )
    return re.sub(r"(examples/[\w-]+)(/protocol\.yaml)?\)", r"\1/index.md)", markdown)
