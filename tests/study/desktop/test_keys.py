import pytest

from camstudy.study.desktop.devices.keys import MAC_POSITIONS, MOVES_AT, WINDOWS_SYMBOLS, key_name


@pytest.mark.parametrize(
    ("symbol", "position", "name"),
    [
        (ord("é"), 3, "2"),
        (0xFF57, 79, "1"),  # Windows: the keypad's 1 without NumLock
        (0xFF57, 0x100 + 79, "end"),
        (0xFFB3, None, "3"),
        (ord("a"), 16, "a"),  # AZERTY
        (ord(","), 50, "other"),  # AZERTY, where QWERTY has M
        (0x06CA, 16, "q"),  # Russian
        (0xFFC9, 88, "f12"),
        (0xFFE1, 42, ""),
        (2**40, None, "other"),
    ],
)
def test_key_names(symbol, position, name):
    assert key_name(symbol, position) == name


def test_windows_has_a_code_for_every_named_key():
    codes = [0x08, 0x09, 0x0D, 0x1B, 0x20, 0x23, 0x25, 0x26, 0x27, 0x28, 0x37, 0x5A, 0x7B, 0x10]
    names = "backspace,tab,enter,escape,space,end,left,up,right,down,7,z,f12,"
    assert ",".join(key_name(WINDOWS_SYMBOLS[code]) for code in codes) == names


def test_macos_key_codes_give_the_top_row_digits_and_the_walking_keys():
    assert [key_name(0xE9, MAC_POSITIONS[code]) for code in (18, 19, 23, 29)] == list("1250")
    assert [MOVES_AT[MAC_POSITIONS[code]] for code in (13, 1)] == ["up", "down"]
