"""The signed token with which a page names its session."""

import base64
import hashlib
import hmac
from dataclasses import dataclass

from camstudy.study.remote.messages import Refused, Strict
from camstudy.study.web.messages import BrowserDevice


class Arrival(Strict):
    """Who has opened the link, and in what."""

    id: str
    browser: str
    """The digest of the browser's key."""
    device: BrowserDevice


@dataclass(frozen=True)
class Ticket:
    """What a token says."""

    code: str
    sitting: int
    """Which of the session's pages it was given to, from 1."""
    packed: str = ""

    @classmethod
    def for_newcomer(cls, code: str, arrival: Arrival) -> "Ticket":
        """Make a ticket that holds all that it takes to begin, so the server need keep nothing."""
        return cls(code, 1, base64.urlsafe_b64encode(arrival.model_dump_json().encode()).decode())

    def arrival(self) -> Arrival:
        """Unpack a newcomer's ticket."""
        return Arrival.model_validate_json(base64.urlsafe_b64decode(self.packed))


class Signer:
    """Signs with a data folder's secret."""

    def __init__(self, secret: str) -> None:
        self._secret = secret.encode()

    def is_secret(self, given: str) -> bool:
        """Whether a text is the secret."""
        return hmac.compare_digest(self._secret, given.encode())

    def sign(self, text: str) -> str:
        """Return a signature that only this data folder's server can make."""
        return hmac.new(self._secret, text.encode(), hashlib.sha256).hexdigest()[:32]

    def is_signed(self, text: str, signature: str) -> bool:
        """Whether a signature is that of a text."""
        return hmac.compare_digest(self.sign(text).encode(), signature.encode())

    def token(self, ticket: Ticket) -> str:
        """Write a ticket as a token."""
        text = f"{ticket.code}.{ticket.sitting}.{ticket.packed}".removesuffix(".")
        return f"{text}.{self.sign(text)}"

    def ticket(self, token: str) -> Ticket:
        """Read a token, or refuse one that is not ours."""
        text, _, signature = token.rpartition(".")
        if "." not in text or not self.is_signed(text, signature):
            raise Refused("malformed", "This is not a token of this study.")
        code, sitting, *packed = text.split(".")
        return Ticket(code, int(sitting), *packed)
