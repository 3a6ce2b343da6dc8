import hashlib
from collections import Counter

from camstudy.core.stream import Stream


def test_words_are_the_documented_sha256():
    stream = Stream(4, "modes")
    for block in (0, 1):
        digest = hashlib.sha256(f"4\x1fmodes\x1f{block}".encode()).digest()
        assert b"".join(stream.word().to_bytes(8, "big") for _ in range(4)) == digest


def test_every_order_of_three_is_equally_likely():
    stream = Stream("fair")
    counts = Counter(tuple(stream.shuffled("abc")) for _ in range(6000))
    chi_square = sum((count - 1000) ** 2 / 1000 for count in counts.values())
    assert len(counts) == 6 and chi_square < 20.5  # The 0.1% point of 5 degrees of freedom.
