"""The records of online sessions, written line by line with no server."""

import secrets
from datetime import UTC, datetime, timedelta

from camstudy.participants.journals.journal import encode
from camstudy.participants.storage.folder import DataFolder
from camstudy.participants.storage.recruits import Recruits
from camstudy.participants.storage.versions import store_version
from camstudy.protocols.schedule import groups_of


class Record:
    """One person's journal. It begins as their page has loaded, `ago_min` before now."""

    def __init__(self, data, snapshot, id, ago_min=0, **display):
        self.folder = DataFolder.create(data, snapshot.protocol.name)
        store_version(self.folder.protocols, snapshot)
        self.snapshot, self.id, self.code = snapshot, id, Recruits(data).add(id)
        self.journal = data / "sessions/real" / self.code / "journal.jsonl"
        self.journal.parent.mkdir(parents=True)
        who = {"uid": secrets.token_hex(8), "participant": self.code, "kind": "real"}
        self.add("session", ago_min, format=1, **who, protocol=snapshot.hash, stage="web")
        self.add("sitting", ago_min, display={"width_px": 1920, "browser": "Script 1"} | display)

    def add(self, event, ago_min=0, **fields):
        time = datetime.now(UTC) - timedelta(minutes=ago_min)
        with self.folder.locked(), self.journal.open("ab") as file:
            file.write(encode({"event": event, "time": f"{time:%Y-%m-%dT%H:%M:%S.%fZ}", **fields}))
        return self

    def consent(self, slot, ago_min=0):
        self.add("consent", ago_min, step=0, given=True).add("slot", ago_min, slot=slot)
        groups = groups_of(self.snapshot.protocol, slot)
        return self.add("design", ago_min, groups=groups, orders={})
