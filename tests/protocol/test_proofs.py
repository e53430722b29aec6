"""A proof convicts a cheat, and nothing that an honest signer makes can be put together into one."""

from itertools import permutations

import pytest
from msgspec.structs import replace

from p2pgame_protocol.chance import commitment
from p2pgame_protocol.keys import Identity
from p2pgame_protocol.messages import Act, Drop, Reveal, round_hash
from p2pgame_protocol.proofs import Offence, Proof, judge
from p2pgame_protocol.wire import Malformed

ANNA, BO = Identity(b"a" * 32), Identity(b"b" * 32)
GAME, SECRET, OTHER = b"g" * 32, b"s" * 32, b"o" * 32


def signed(body, identity=ANNA):
    return identity.seal("message", body).raw


ACT = Act(ANNA.key, GAME, 0, GAME, OTHER, commitment(GAME, ANNA.key, 0, SECRET), (), (), (), False)
ROUND = signed(ACT), signed(replace(ACT, signer=BO.key), BO)
REVEAL = Reveal(ANNA.key, GAME, 1, round_hash(ROUND), OTHER, OTHER, SECRET)
DROP = Drop(ANNA.key, GAME, 0, GAME, OTHER, OTHER, (ANNA.key,), ())


@pytest.mark.parametrize(
    "proof",
    [
        Proof(Offence.SIGNED_TWICE, (signed(ACT), signed(replace(ACT, leaving=True)))),
        Proof(Offence.SIGNED_TWICE, (signed(ACT), signed(replace(REVEAL, parent=GAME)))),
        Proof(Offence.SIGNED_TWICE, (signed(DROP), signed(replace(DROP, commitment=SECRET)))),
        Proof(Offence.FALSE_REVEAL, (signed(replace(REVEAL, secret=OTHER)), *ROUND)),
    ],
)
def test_a_cheat_is_convicted(proof):
    assert judge(GAME, proof).key == ANNA.key
    with pytest.raises(Malformed):
        judge(OTHER, proof)


@pytest.mark.parametrize("offence", Offence)
def test_honest_messages_prove_nothing(offence):
    honest = [*ROUND, ROUND[0], signed(REVEAL), signed(DROP), signed(replace(DROP, closed=(BO.key,)))]
    for messages in (*permutations(honest, 2), *permutations(honest, 3)):
        with pytest.raises(Malformed):
            judge(GAME, Proof(offence, messages))


def test_a_forged_message_proves_nothing():
    with pytest.raises(Malformed, match="signature"):
        judge(GAME, Proof(Offence.SIGNED_TWICE, (signed(ACT), signed(replace(ACT, leaving=True), BO))))
