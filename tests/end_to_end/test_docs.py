"""The manual's examples run, its commands exist, its links lead somewhere and it is current."""

import re
import runpy
import shlex

import pytest
import typer
from pydantic import TypeAdapter

import camstudy
from camstudy.cli import build_app
from camstudy.core.documents import read_yaml
from camstudy.core.kinds import Spec
from camstudy.protocols.strings import Strings
from camstudy.stimuli.camera import CAMERAS
from camstudy.stimuli.scene import SCENES
from support import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
BLOCK = re.compile(r"^(?:<!-- (.+?) -->\n)?```(\w*)\n(.*?)^```", re.M | re.S)


def blocks(page):
    return BLOCK.findall(page.read_text("utf-8"))


def commands(text):
    lines = [line.removeprefix("$ ") for line in text.replace("\\\n", " ").splitlines()]
    return [shlex.split(line, comments=True)[1:] for line in lines if line.startswith("camstudy ")]


def pages(wanted=lambda page: True):
    chosen = [page for page in PAGES if wanted(page)]
    return pytest.mark.parametrize("page", chosen, ids=lambda p: p.relative_to(ROOT).as_posix())


@pages(lambda page: any(mark == "run" for mark, _, _ in blocks(page)))
def test_examples_run_word_for_word_in_an_empty_folder(cli, page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for mark, _, text in blocks(page):
        if mark.startswith("file: "):
            (tmp_path / mark.removeprefix("file: ")).write_text(text, "utf-8")
        for arguments in commands(text) if mark == "run" else ():
            done = cli(*arguments)
            assert done.code == 0, f"{arguments}: {done.err}"


@pages(lambda page: any("\nflow:" in text and "file" in mark for mark, _, text in blocks(page)))
def test_recipes_get_no_warning(page, tmp_path):
    files = {tmp_path / mark[6:]: text for mark, _, text in blocks(page) if "file: " in mark}
    for path, text in files.items():
        path.write_text(text, "utf-8")
    for path in (path for path, text in files.items() if "\nflow:" in text):
        assert camstudy.open_study(path).check() == []


@pages(lambda page: any(commands(text) for _, _, text in blocks(page)))
def test_commands_parse(page):
    group = typer.main.get_command(build_app())
    for name, *rest in (one for _, _, text in blocks(page) for one in commands(text)):
        assert name in group.commands
        group.commands[name].make_context(name, rest[: rest.index(">")] if ">" in rest else rest)


def anchors(page):
    headings = re.findall(r"^#+ (.+)$", BLOCK.sub("", page.read_text("utf-8")), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pages()
def test_links(page):
    for target in re.findall(r"\]\(([^)\s:]+)\)", BLOCK.sub("", page.read_text("utf-8"))):
        name, _, anchor = target.partition("#")
        path = page.parent / name if name else page
        assert path.exists(), target
        assert not anchor or anchor in anchors(path), target


def test_the_reference_is_current():
    script = runpy.run_path(str(ROOT / "scripts" / "reference.py"))
    assert script["PAGE"].read_text("utf-8") == script["page"](), "Run scripts/reference.py."


def test_a_printed_default_reads_back_as_the_default(tmp_path):
    as_yaml = runpy.run_path(str(ROOT / "scripts" / "reference.py"))["as_yaml"]
    kinds = [kinds.get(name) for kinds in (CAMERAS, SCENES) for name in kinds.built_in()]
    tried = 0
    for model in (Strings, *(kind.Params for kind in kinds)):
        model.model_rebuild()
        for name, field in model.model_fields.items():
            default = None if field.is_required() else field.get_default(call_default_factory=True)
            if text := as_yaml(default):
                (tmp_path / "one.yaml").write_text(f"{{key: {text}}}", "utf-8")
                read = read_yaml(tmp_path / "one.yaml").data["key"]
                if isinstance(default, Spec):
                    read = CAMERAS.spec(read)
                else:
                    read = TypeAdapter(field.annotation).validate_python(read)
                assert read == default, f"{model.__name__}.{name}: {text}"
                tried += 1
    assert tried > 200


def test_the_tutorial_is_the_example_and_its_camera_is_short():
    files = {
        mark[6:]: text for mark, _, text in blocks(ROOT / "docs" / "tutorial.md") if "file" in mark
    }
    assert files == {
        n: (ROOT / "examples/own-camera" / n).read_text("utf-8")
        for n in ("handheld.py", "protocol.yaml")
    }
    assert len(files["handheld.py"].splitlines()) < 40


def test_the_public_interface_is_still_there():
    released = (
        "Analysis AnalysisParams Camera Choice Controls Data Likert Mesh Model Params Pose Result "
        "Scene Stage Stream Table Task UserError box cylinder sphere"
    )
    assert camstudy.Column and camstudy.Figure
    assert [getattr(camstudy, name).__name__ for name in released.split()] == released.split()
