"""How long people wait while thousands of sessions are merged into the folder that serves them."""

import asyncio
import secrets
import sys
import tempfile
import time
from pathlib import Path

from _common import Row, report
from PIL import Image
from server import DEVICE, PROTOCOL, Participant, serving, store_copies, whole_session_s

PEOPLE = 5
LIMIT_S = 1800


async def waits_during(port: int, command: list, home: Path) -> tuple[list[float], float]:
    """People arrive, consent and answer while a command runs. Gives their waits, and its time."""
    began_s, waits_s = time.perf_counter(), []
    quiet = {"stdout": asyncio.subprocess.DEVNULL, "stderr": asyncio.subprocess.DEVNULL}
    process = await asyncio.create_subprocess_exec(*command, cwd=home, **quiet)
    ended = asyncio.create_task(process.wait())

    async def take_part() -> None:
        person = Participant(port)
        person.waits_s = waits_s
        await person.post("/api/hello", {"participant": secrets.token_hex(8), "device": DEVICE})
        await person.send(type="answer", value=0, confirm_s=1)
        for _ in range(5):
            await asyncio.sleep(1)
            await person.answer()
        person.close()

    async def one_after_another(delay_s: float) -> None:
        await asyncio.sleep(delay_s)
        while not ended.done() and time.perf_counter() < began_s + LIMIT_S:
            await take_part()

    await asyncio.gather(*map(one_after_another, range(PEOPLE)))
    assert await ended == 0
    took_s = time.perf_counter() - began_s
    await take_part()
    return waits_s, took_s


def measure(quick: bool = False) -> list[Row]:
    count = 200 if quick else 2000
    with tempfile.TemporaryDirectory() as name:
        home = Path(name)
        Image.new("RGB", (160, 90), "teal").save(home / "picture.png")
        (home / "load.yaml").write_text(PROTOCOL.replace("SLOTS", str(count + 2000)))
        with serving(home, "data") as (port, _):
            asyncio.run(whole_session_s(port))
            store_copies(home / "data", home / "other", count)
            command = [sys.executable, "-m", "camstudy", "merge", "other", "--into", "data"]
            waits_s, took_s = asyncio.run(waits_during(port, command, home))
    what = f"`merge` of {count:,} sessions into a served folder ({took_s:.0f} s)"
    longest = f"{max(waits_s):.2f} s, of {len(waits_s):,} requests"
    return [(f"{what}: the longest wait", "under 1 s", longest, max(waits_s) < 1)]


if __name__ == "__main__":
    report(measure())
