"""What the tests of hand-overs share. The players are A, B and C, and a seat's number is its player's place."""

from functools import partial

from p2pgame.engine import Resign
from tests.cluster import cheats
from tests.cluster.moments import audited, plays, record_of


def dies(world, laptop):
    laptop.crash(quietly=True)
    world.run(5)


def spare_asks(world, contact, name, **options):
    """Returns a new laptop that has come to the table under this name."""
    spare = world.add(f"{name}'s spare")
    world.visit(spare, contact, names=[name], **options)
    world.run(1.5)
    return spare


def all_agree(world, *laptops):
    """Each gives one answer, and the table then has a few seconds."""
    for laptop in laptops:
        [question] = laptop.status.seat_questions
        if question.is_yours:
            laptop.node.give(question.seat)
        else:
            laptop.node.answer_seat_request(question.id, agrees=True)
        world.run(0.1)
    world.run(3)


def says_yes(laptop):
    """A player who agrees to any request for a seat. Give it to `on_tick`."""
    for question in laptop.status.seat_questions[:1]:
        if question.is_yours:
            laptop.call(laptop.node.give, question.seat, question.id)
        else:
            laptop.call(partial(laptop.node.answer_seat_request, question.id, agrees=True))


def moves_to(world, receiver, seat, *others):
    receiver.node.sit(seat)
    world.run(1)
    all_agree(world, *others)
    assert holder(receiver, seat) == receiver.key


def holder(laptop, seat):
    return laptop.chain.seating.seats[seat].key


def others_resign(world, laptops, winner):
    """Ends the game, and returns the audit of the first laptop's record."""
    for laptop in laptops:
        for seat in laptop.status.own_seats:
            if seat != winner and not laptop.game.players[seat].out:
                laptop.play(Resign(), seat)
                world.run(1)
    return audited(record_of(laptops[0]))


def goes_out(world, laptop):
    plays(world, laptop, Resign())
    world.run(1)


def last_message(laptop):
    return next(body for _, body in laptop.chain.last if body.signer == laptop.key)


def signs_twice(world, cheat, body=None):
    """Signs another body for the slot of this one, or else of its latest message."""
    cheat.is_honest = False
    cheats.shout(cheat, cheats.with_another_commitment(body or last_message(cheat)))
    world.run(3)
