"""Neither a new signature nor an old question takes a shown move back."""

import hashlib

import pytest

from p2pgame.engine import Resign
from p2pgame.node import notices
from p2pgame_protocol.messages import read_message, recall_round
from p2pgame_protocol.wire import domain
from tests.client.harness import Client, Screen
from tests.cluster.moments import all_continue, audited, in_turn_order, is_asked, plays_on, record_of, roll
from tests.cluster.world import World

ORDER = 2**252 + 27742317777372353535851937790883648493  # of the Ed25519 group


@pytest.fixture
def world():
    return World()


def secret_scalar(seed):
    number = int.from_bytes(hashlib.sha512(seed).digest()[:32], "little")
    return number & (2**254 - 8) | 2**254


def signed_again(laptop, message):
    """The same content under another good signature. Any other key pair will do as the nonce."""
    nonce = type(laptop.identity)(bytes(32))
    hashed = hashlib.sha512(nonce.key + laptop.key + domain("message") + message.content).digest()
    proof = secret_scalar(nonce.seed) + int.from_bytes(hashed, "little") * secret_scalar(laptop.identity.seed)
    return read_message(nonce.key + (proof % ORDER).to_bytes(32, "little") + message.content)


@pytest.mark.parametrize("is_signed_again", [False, True])
def test_a_new_signature_does_not_bring_back_a_fork_that_was_given_up(world, is_signed_again):
    cheat, victim, third = in_turn_order(world.seat("ABC"))
    height, draws = victim.chain.height, victim.playing.log.history.draws
    world.block([cheat, victim], [third])
    all_continue(world, [cheat, victim])
    roll(world, cheat)
    world.heal()
    is_asked(world, third)
    third.rewind()
    world.until(lambda: victim.playing.rewinding.question() and cheat.playing.rewinding.question())
    first, *rest = [recall_round(raws) for raws in cheat.disk.rounds(height)]
    victim.rejoin()
    cheat.rejoin()
    world.run(5)
    assert victim.chain.head == third.chain.head and victim.playing.log.history.draws == draws
    victim.notices.clear()
    if is_signed_again:
        first = tuple(signed_again(cheat, each) if each.body.signer == cheat.key else each for each in first)

    def bring_back(playing):
        playing.review.update = lambda: None  # It never gives way.
        playing._switch(height, [first, *rest])

    third.crash()
    cheat.is_honest = False
    cheat.do(bring_back)
    world.run(15)
    assert cheat.playing.log.history.draws > draws
    assert victim.playing.log.history.draws == draws, (victim.told(notices.Split), victim.told(notices.Rewound))


@pytest.mark.parametrize("view", ["screen", "plain"])
def test_yes_to_going_back_does_not_take_back_a_win_that_came_after_the_question(world, tmp_path, view):
    victim, cheat = in_turn_order(world.seat("AB"))
    client, height = Client(victim, tmp_path), victim.chain.height
    screen = Screen(client)
    world.block([victim], [cheat])
    all_continue(world, [victim])
    plays_on(world, [victim], rounds=4)
    world.heal()
    is_asked(world, cheat)

    cheat.is_honest = False  # It keeps asking to go back, and plays on here.
    cheat.on_tick = lambda _: cheat.do(lambda playing: playing.rewinding._send_request(height))
    world.until(lambda: victim.playing.rewinding.question())
    cheat.rejoin()
    world.run(5)
    screen.draw()
    if view == "screen":
        screen.write("yes")
    cheat.play(Resign())
    world.run(1)
    assert victim.game.winners and audited(record_of(victim)).is_confirmed
    if view == "screen":
        screen.press("enter")
    else:
        client.type("yes")

    def go_back(playing):
        playing.review.update = lambda: None
        playing._switch(height, [])

    cheat.do(go_back)
    cheat.sign_action()
    cheat.do(lambda playing: playing.signal(notices.Meaning.YES_REWIND))
    world.run(3)
    assert victim.game.winners, (client.told(notices.RewindAsked), victim.told(notices.Rewound))
