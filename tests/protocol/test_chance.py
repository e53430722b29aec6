import random
from collections import Counter

import pytest

from p2pgame_protocol.chance import commitment, draw, uniform

GAME = bytes(32)


def chi_square(counts, cells):
    expected = sum(counts.values()) / cells
    return sum((count - expected) ** 2 / expected for count in counts.values()) + (cells - len(counts)) * expected


@pytest.mark.parametrize("honest", range(3))
def test_one_honest_secret_makes_the_dice_uniform(honest):
    rng, secrets = random.Random(honest), [bytes(32)] * 3
    throws = Counter()
    for _ in range(18_000):
        secrets[honest] = rng.randbytes(32)
        throws[draw(GAME, secrets, (6, 6))] += 1
    assert throws.keys() == {(one, other) for one in range(6) for other in range(6)}
    assert chi_square(throws, 36) < 66.6  # exceeded once in 1,000 at 35 degrees of freedom


def test_cards_are_uniform():
    rng = random.Random(0)
    cards = Counter(draw(GAME, [rng.randbytes(32)], (17,)) for _ in range(8_500))
    assert chi_square(cards, 17) < 39.3  # likewise, at 16


def test_each_bit_of_each_secret_changes_the_outcome():
    secrets = [bytes([seat]) * 32 for seat in range(3)]
    outcomes = {draw(GAME, secrets, (2**60,))}
    for seat in range(3):
        for bit in range(256):
            flipped = (int.from_bytes(secrets[seat]) ^ 1 << bit).to_bytes(32)
            outcomes.add(draw(GAME, [*secrets[:seat], flipped, *secrets[seat + 1 :]], (2**60,)))
    assert len(outcomes) == 1 + 3 * 256


def test_two_equal_secrets_do_not_cancel_out():
    assert len({draw(GAME, [bytes([byte]) * 32] * 2, (2**60,)) for byte in range(20)}) == 20


def test_the_words_that_would_favour_low_values_are_skipped():
    assert uniform(iter([2**64 - 1, 2**64 - 4, 2**64 - 5]), 6) == 5


def test_a_commitment_binds_the_game_the_signer_and_the_round():
    one, other = bytes(32), b"\1" * 32
    variants = [
        (one, one, 0, one),
        (other, one, 0, one),
        (one, other, 0, one),
        (one, one, 1, one),
        (one, one, 0, other),
    ]
    assert len({commitment(*variant) for variant in variants}) == 5
