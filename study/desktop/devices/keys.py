"""The names of keys, whatever the layout and the state of NumLock.

Symbols are X11's keysyms, which pyglet uses on every system. Positions are PC scan codes.
"""

from string import ascii_lowercase, digits

_SYMBOLS = {
    0xFF0D: "enter",
    0xFF8D: "enter",
    0x0020: "space",
    0xFF1B: "escape",
    0xFF08: "backspace",
    0xFF09: "tab",
    0xFF57: "end",
    0xFF51: "left",
    0xFF52: "up",
    0xFF53: "right",
    0xFF54: "down",
    **{ord(character): character for character in digits + ascii_lowercase},
    **{0xFFB0 + number: str(number) for number in range(10)},
    **{0xFFBD + number: f"f{number}" for number in range(1, 13)},
}
_MODIFIERS = {*range(0xFFE1, 0xFFEF), *range(0xFE01, 0xFE14), 0xFF7E, 0xFF7F}

WINDOWS_SYMBOLS = {
    **{code: 0xFF00 + code for code in (0x08, 0x09, 0x0D, 0x1B)},
    **{ord(character.upper()): ord(character) for character in " " + digits + ascii_lowercase},
    **{0x25 + arrow: 0xFF51 + arrow for arrow in range(4)},
    **{0x70 + number: 0xFFBE + number for number in range(12)},
    **dict.fromkeys((0x10, 0x11, 0x12, 0x14, 0x5B, 0x5C, 0x90), 0xFFE1),
    0x23: 0xFF57,
}
"""The symbol of each of Windows' virtual-key codes that has a name here."""


def _row(first: int, names: str) -> dict[int, str]:
    return dict(enumerate(names, first))


_DIGIT_AT = _row(2, "1234567890") | _row(71, "789") | _row(75, "456") | _row(79, "1230")
_LETTER_AT = _row(16, "qwertyuiop") | _row(30, "asdfghjkl") | _row(44, "zxcvbnm")
MOVES_AT = {17: "up", 31: "down", 30: "strafe_left", 32: "strafe_right"}
"""What the keys in the places of QWERTY's W, S, A and D do for a camera that walks."""

_MAC_CODES = {
    2: (18, 19, 20, 21, 23, 22, 26, 28, 25, 29),
    16: (12, 13, 14, 15, 17, 16, 32, 34, 31, 35),
    30: (0, 1, 2, 3, 5, 4, 38, 40, 37),
    44: (6, 7, 8, 9, 11, 45, 46),
}
MAC_POSITIONS = {
    code: at for first, row in _MAC_CODES.items() for at, code in enumerate(row, first)
}
"""The position of each of macOS's key codes in the digit and letter rows."""


def key_name(symbol: int, position: int | None = None) -> str:
    """Return a key's name in an ``InputEvent``. It is empty for Shift, Alt, NumLock and the like.

    Digits go by position: AZERTY's top row types accents, and without NumLock the keypad's 1 says
    that it is End, which would stop the session. Keys of other alphabets are named as on QWERTY.
    """
    if position in _DIGIT_AT:
        return _DIGIT_AT[position]
    if symbol in _MODIFIERS:
        return ""
    if symbol in _SYMBOLS or symbol < 0x100 or position is None:
        return _SYMBOLS.get(symbol, "other")
    return _LETTER_AT.get(position, "other")


def is_text(typed: str) -> bool:
    """Whether what a key has typed belongs in a text box."""
    # Windows sends a character beyond U+FFFF in two halves, which no file could hold.
    return typed.isprintable() or typed in "\u200c\u200d\xa0\u3000"
