import pytest

from p2pgame_protocol import handshake
from p2pgame_protocol.charter import Charter, Seat, read_charter
from p2pgame_protocol.keys import Identity, check_key, check_signature
from p2pgame_protocol.wire import Malformed, digest, domain, pack

ANNA, BO, EVE = (Identity(bytes([byte]) * 32) for byte in range(3))
P = 2**255 - 19
ORDER_8 = 2707385501144840649318225287225658788936804267575313519463743609750303402022


@pytest.mark.parametrize("y", [0, 1, P - 1, P, P + 1, ORDER_8, P - ORDER_8])
@pytest.mark.parametrize("sign", [0, 2**255])
def test_keys_of_small_order_are_refused(y, sign):
    key = (y + sign).to_bytes(32, "little")
    with pytest.raises(Malformed, match="small order"):
        check_key(key)
    with pytest.raises(Malformed, match="small order"):
        read_charter(pack(Charter(bytes(16), b"", (Seat("A", ANNA.key, None), Seat("B", key, None)))))


def test_a_signature_for_one_purpose_serves_no_other():
    signature = ANNA.sign("note", b"hello")
    check_signature(ANNA.key, "note", b"hello", signature)
    with pytest.raises(Malformed):
        check_signature(ANNA.key, "message", b"hello", signature)


def test_bytes_cannot_be_shifted_between_a_signature_and_its_content():
    signature = ANNA.sign("a", domain("b") + b"hello")
    with pytest.raises(Malformed):
        check_signature(ANNA.key, "b", b"hello", signature + domain("a"))


def test_anyone_could_sign_for_a_key_of_small_order_so_that_is_refused():
    identity_point = (1).to_bytes(32, "little")
    with pytest.raises(Malformed):
        check_signature(identity_point, "note", b"hello", identity_point + bytes(32))


def test_the_parts_of_a_hash_cannot_be_shifted():
    assert len({digest("a", b"bc"), digest("a", b"b", b"c"), digest("ab", b"c"), digest("a", b"bc", b"")}) == 4


def test_an_answer_to_one_listener_cannot_be_passed_on_to_another():
    greeting = handshake.greet(bytes(16), b"\7" * 32, b"")
    to_eve = handshake.answer(ANNA, EVE.key, greeting, bytes(32), 1)
    handshake.check_answer(EVE.key, greeting, to_eve)
    with pytest.raises(Malformed):
        handshake.check_answer(BO.key, greeting, to_eve)


def test_a_listener_cannot_choose_the_check_code():
    greeting = handshake.greet(bytes(16), b"\7" * 32, b"")
    answer = handshake.answer(ANNA, BO.key, greeting, bytes(32), 1)
    assert handshake.check_code(BO.key, greeting, answer, b"\7" * 32).isdigit()
    with pytest.raises(Malformed):
        handshake.check_code(BO.key, greeting, answer, b"\6" * 32)


def test_a_later_release_may_say_more_of_its_version():
    later = pack({"protocol": 2, "bots": 1, "release": "3.0", "news": [1]})
    assert handshake.read_version(later).level == (2, 1)
