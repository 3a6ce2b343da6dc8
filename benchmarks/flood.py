"""People with slots, while our own server on loopback gets invented IDs and idle connections.

``server.py`` includes this. The flood comes from a second process, so that the people's clock does
not wait for it, and it ends by itself.
"""

import asyncio
import json
import multiprocessing
import os
import random
import resource
import secrets
import tempfile
import time
from contextlib import suppress
from pathlib import Path
from statistics import median, quantiles

from _common import Row, report
from server import DEVICE, EACH, Client, Participant, serving, write_study

PEOPLE = 100
EVERY_S = 0.75
"""From one answer of a person to their next."""
FLOOD_S = 2 * EACH * EVERY_S
IDLE = 10_000
ASKERS = 100
"""Connections that each send one invented ID after another, as fast as they are answered."""
LIMIT_IDS = 50_000


async def flood(port: int, begun) -> tuple[int, int]:
    """Give the numbers of invented IDs that were sent, and of idle connections opened."""
    until_s, ids, idle = time.perf_counter() + FLOOD_S, 0, []

    async def invent(client: Client) -> None:
        nonlocal ids
        while time.perf_counter() < until_s and ids < LIMIT_IDS:
            hello = {"participant": secrets.token_hex(8), "device": DEVICE}
            status = (await client.request("/api/hello", json.dumps(hello)))[0]
            assert status in (200, 429), status
            ids += 1

    async def loiter() -> None:
        """Open them evenly over half the time. Every second one sends the start of a request."""
        for number in range(IDLE):
            await asyncio.sleep(until_s - FLOOD_S * (1 - number / IDLE / 2) - time.perf_counter())
            idle.append((await asyncio.open_connection("127.0.0.1", port))[1])
            idle[-1].write(b"GET / HTTP/1.1\r\n" if number % 2 else b"")

    begun.set()
    await asyncio.gather(loiter(), *(invent(Client(port)) for _ in range(ASKERS)))
    return ids, len(idle)


def run_flood(port: int, begun, results) -> None:
    most = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
    with suppress(ValueError):
        resource.setrlimit(resource.RLIMIT_NOFILE, (min(most, IDLE + 1000), most))
    results.put(asyncio.run(flood(port, begun)))


async def take_part(port: int, start_flood) -> list[Participant]:
    """Everybody takes a slot, and then sits their whole session under the flood."""
    people, chance = [Participant(port) for _ in range(PEOPLE)], random.Random(1)
    for person in people:
        await person.join()
        person.waits_s.clear()
    start_flood()

    async def sit(person: Participant, first_s: float) -> None:
        await asyncio.sleep(first_s)
        while person.prompt["type"] != "end":
            await person.answer()
            await asyncio.sleep(EVERY_S)
        person.close()

    await asyncio.gather(*(sit(person, chance.uniform(0.1, EVERY_S)) for person in people))
    return people


def cpu_s(pid: int) -> float:
    fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def measure() -> list[Row]:
    spawning = multiprocessing.get_context("spawn")
    begun, results = spawning.Event(), spawning.Queue()
    with tempfile.TemporaryDirectory() as folder:
        write_study(home := Path(folder), 2 * PEOPLE)
        with serving(home, "data") as (port, pid):
            flooder = spawning.Process(target=run_flood, args=(port, begun, results), daemon=True)
            before_s = cpu_s(pid)
            people = asyncio.run(take_part(port, lambda: (flooder.start(), begun.wait(60))))
            ids, idle = results.get(timeout=60)
            used_s = cpu_s(pid) - before_s
        left = len(list(home.glob("data/private/recruits/*"))) - PEOPLE
    waits_s = [wait_s for person in people for wait_s in person.waits_s]
    slow_ms, usual_ms = 1000 * quantiles(waits_s, n=100)[-1], 1000 * median(waits_s)
    finished = sum(person.prompt.get("outcome") == "finished" for person in people)
    who = f"{PEOPLE} people with slots, amid {ids:,} invented IDs and {idle:,} idle connections"
    waited = f"{slow_ms:.0f} ms (median {usual_ms:.0f} ms; {used_s:.0f} s of the server's CPU)"
    return [
        (f"{who}: finished", "all", str(finished), finished == PEOPLE),
        (f"{who}: acknowledgement, 99th percentile", "under 100 ms", waited, slow_ms < 100),
        (f"{who}: records left by those IDs", "none", str(left), not left),
    ]


if __name__ == "__main__":
    report(measure())
