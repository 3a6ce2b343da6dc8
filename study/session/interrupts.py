"""The ways in which a trial or a session is broken off."""


class Voided(Exception):
    """The trial cannot count: ``focus_lost``, ``unplugged``, ``escape`` or ``restarted``."""

    def __init__(self, reason: str) -> None:
        super().__init__(reason)
        self.reason = reason


class Stopped(Exception):
    """The session ends here: ``escape``, ``closed``, ``stop_key``, ``sickness`` or ``refused``."""

    def __init__(self, reason: str) -> None:
        super().__init__(reason)
        self.reason = reason
