"""Install PyODE, the rig's second physics engine, into the Python that runs this script.

PyODE's Python 3 port, Py3ODE, comes only as source. It needs an old Cython and pip while it
builds, and ships generated C files that no longer compile. So it is built in a throwaway
environment, and nothing but the finished module is installed.
"""

import os
import shutil
import subprocess
import sys
import tarfile
import tempfile
from pathlib import Path

RELEASE = "py3ode==1.2.0.dev15"
BUILD_TOOLS = ("pip>=22.3", "cython<3", "setuptools", "wheel")
PREFIXES = ("/usr", "/usr/local", "/opt/local", "~/ode")
"""Where Py3ODE looks for ODE. Finding none, it would fetch and build its own, unasked."""


def installed() -> bool:
    """Whether this Python can already make an ODE world."""
    probe = [sys.executable, "-I", "-c", "import ode; ode.World()"]
    return subprocess.run(probe, capture_output=True, check=False).returncode == 0


def require_library() -> None:
    """Stop unless ODE's headers and a compiler are there."""
    if sys.platform == "win32":
        sys.exit("PyODE does not build on Windows as published. Use the default engine, MuJoCo.")
    headers = (Path(prefix).expanduser() / "include/ode/ode.h" for prefix in PREFIXES)
    if not any(header.is_file() for header in headers):
        sys.exit(
            f"ODE's headers are not under any of {', '.join(PREFIXES)}.\n"
            "  Install them first. On Debian or Ubuntu: sudo apt-get install libode-dev"
        )
    if not (os.environ.get("CC") or shutil.which("cc") or shutil.which("gcc")):
        sys.exit(
            "There is no C compiler to build PyODE with.\n"
            "  On Debian or Ubuntu: sudo apt-get install build-essential python3-dev"
        )


def run(doing: str, *command: str | Path, tools: Path | None = None) -> None:
    """Run a step quietly, and show the end of its output only if it fails."""
    path = os.pathsep.join(filter(None, [str(tools or ""), os.environ.get("PATH")]))
    done = subprocess.run(
        command,
        env=os.environ | {"PATH": path, "PIP_DISABLE_PIP_VERSION_CHECK": "1"},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
        errors="replace",
        check=False,
    )
    if done.returncode:
        tail = "\n".join(done.stdout.splitlines()[-25:])
        sys.exit(f"{tail}\n\nPyODE was not installed: {doing} failed, as shown above.")


def build(folder: Path) -> None:
    """Build the wheel in ``folder`` and install it."""
    tools = folder / "tools" / "bin"
    pip = (tools / "python", "-m", "pip")
    alone = ("--no-deps", "--no-build-isolation")
    run("making a build environment", sys.executable, "-m", "venv", tools.parent)
    run("fetching the build tools", *pip, "install", *BUILD_TOOLS)
    run("fetching its source", *pip, "download", *alone, "-d", folder, RELEASE, tools=tools)
    with tarfile.open(next(folder.glob("*.tar.gz"))) as archive:
        # Python 3.11 gained extraction filters only in its fourth patch release.
        archive.extraction_filter = getattr(tarfile, "data_filter", None)
        archive.extractall(folder / "source")
    source = next((folder / "source").iterdir())
    for stale in source.glob("ode_*.c"):
        stale.unlink()
    run("compiling", *pip, "wheel", *alone, "-w", folder, source, tools=tools)
    wheel = next(folder.glob("*.whl"))
    into = ("--python", sys.executable)
    run("installing", *pip, *into, "install", "--no-deps", "--force-reinstall", wheel)


def main() -> None:
    """Install PyODE unless it is there."""
    if not installed():
        require_library()
        print("Building PyODE, which takes about a minute.", file=sys.stderr)
        with tempfile.TemporaryDirectory(prefix="camstudy-ode-") as folder:
            build(Path(folder))
        if not installed():
            sys.exit(
                "PyODE was built but does not load.\n"
                f'  See why with: {sys.executable} -c "import ode"'
            )
    print("PyODE is installed.", file=sys.stderr)


if __name__ == "__main__":
    main()
