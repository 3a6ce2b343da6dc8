"""The queue of those without a slot, and what a page's signs of life do."""

import asyncio

from camstudy.participants.online import presence
from camstudy.study.remote.messages import Refused
from camstudy.study.web import pacing


def test_the_door_serves_a_few_at_once_in_order_and_refuses_past_its_queue(monkeypatch):
    monkeypatch.setattr(pacing, "LIMIT_QUEUE", 6)
    door, served, inside = pacing.Door(), [], set()

    async def visit(number):
        async with door.passing():
            inside.add(number)
            await asyncio.sleep(0)
            served.append((number, len(inside)))
            inside.remove(number)

    async def crowd():
        return await asyncio.gather(*map(visit, range(12)), return_exceptions=True)

    refused = [isinstance(result, Refused) for result in asyncio.run(crowd())]
    assert refused == [False] * 10 + [True] * 2
    assert [number for number, _ in served] == list(range(10))
    assert max(count for _, count in served) == pacing.DOOR_WIDTH


def test_a_ping_keeps_other_browsers_out_but_only_the_person_keeps_the_slot(monkeypatch):
    def at(time_s):
        monkeypatch.setattr(presence.time, "time", lambda: time_s)

    page = presence.Presence(heard_s=0, due_s=0)
    assert (page.yields_s(0), page.yields_s(serving_since_s=50)) == (180, 230)
    at(170)
    page.hear()
    at(340)
    assert page.is_open and page.yields_s(0) == 180
    page.expect(60)
    assert page.yields_s(0) == 340 + 60 + 180
    page.close()
    assert page.is_open and page.yields_s(0) == 350
    at(351)
    assert not page.is_open and page.silent_s == 11
