"""What a dishonest laptop can do. It runs the real node, and meddles with what that sends."""

from msgspec.structs import astuple, replace

from p2pgame.engine import Resign
from p2pgame.node.frames import MessageFrame, Rounds, StatusFrame, read_frame
from p2pgame_protocol.messages import Act, Drop, Move, Reveal, recall_round
from p2pgame_protocol.wire import pack


def carry(laptop, body):
    """A frame with this body, signed by the laptop's key whoever it names."""
    return pack(MessageFrame(laptop.identity.seal("message", body).raw))


def shout(laptop, body):
    for peer in list(laptop.cables):
        laptop.world.carry(laptop, peer, carry(laptop, body))


def own_body(laptop, data):
    frame = read_frame(data)
    if isinstance(frame, MessageFrame) and (body := recall_round([frame.raw])[0].body).signer == laptop.key:
        return body
    return None


def meddle(laptop, change):
    """`change(peer, body)` gives the bodies to send in place of one of the laptop's own, or None to leave it."""

    def tamper(peer, data):
        body = own_body(laptop, data)
        bodies = change(peer, body) if body else None
        return [data] if bodies is None else [carry(laptop, each) for each in bodies]

    laptop.is_honest = False
    laptop.tamper = tamper


def go_mute(laptop, kinds, to=None):
    """Keeps its messages of these kinds to itself, and so also the rounds that it completes with them."""
    height = []

    def tamper(peer, data):
        frame, body = read_frame(data), own_body(laptop, data)
        if to and peer not in to:
            return [data]
        if isinstance(body, kinds):
            height.append(body.number)
        if height and isinstance(frame, StatusFrame):
            return [
                pack(replace(frame, height=height[0], head=laptop.chain.heads[min(height[0], laptop.chain.height)]))
            ]
        return [] if height and isinstance(frame, MessageFrame | Rounds) else [data]

    laptop.is_honest = False
    laptop.tamper = tamper


def heading(laptop, signer=None):
    chain = laptop.chain
    return signer or laptop.key, chain.game, chain.height, chain.head, chain.state, bytes(32)


def sign_twice(laptop, rng):
    fooled = [peer for peer in laptop.world.laptops if rng.random() < 0.5]
    meddle(laptop, lambda peer, body: [replace(body, commitment=bytes(32))] if peer in fooled else None)


def reveal_falsely(laptop, _rng):
    meddle(laptop, lambda _, body: [replace(body, secret=bytes(32))] if isinstance(body, Reveal) else None)


def ask_for_a_redo(laptop, _rng):
    """Answers a draw by dropping all the others, and closing no seat."""

    def change(_peer, body):
        return [Drop(*astuple(body)[:6], (laptop.key,), ())] if isinstance(body, Reveal) else None

    meddle(laptop, change)


def withhold(laptop, rng):
    go_mute(laptop, rng.choice([Reveal, Act, Drop]), to=[peer for peer in laptop.world.laptops if rng.random() < 0.7])


def puppet(laptop, rng):
    """Resigns for a bot or another player."""
    seat = rng.randrange(len(laptop.game.players))
    move = laptop.playing.log.history.adapter.move(seat, Resign())
    field = rng.choice(["moves", "bots"])
    meddle(laptop, lambda _, body: [replace(body, **{field: (move,)})] if isinstance(body, Act) else None)


def lie_about_state(laptop, _rng):
    meddle(laptop, lambda _, body: [replace(body, state=bytes(32))])


def forge(laptop, rng):
    victim = rng.choice([other for other in laptop.world.laptops if other is not laptop])
    meddle(laptop, lambda _, body: [replace(body, signer=victim.key), body] if rng.random() < 0.3 else None)


def replay(laptop, rng):
    for raw in rng.choice(laptop.disk.log or [()]):
        for peer in list(laptop.cables):
            laptop.world.carry(laptop, peer, pack(MessageFrame(raw)))


def visit_from_another_game(laptop, _rng):
    shout(laptop, replace(Act(*heading(laptop), (), (), (), False), game=bytes(32)))


def change_the_roster(laptop, rng):
    """Any drop at all: of nobody, of everybody else, closing seats or not."""
    owners = laptop.chain.seating.owners
    roster = tuple(key for key in owners if key == laptop.key or rng.random() < 0.5)
    closed = tuple(key for key in owners if key not in roster and rng.random() < 0.3)
    shout(laptop, Drop(*heading(laptop), roster, closed))


def walk_off(laptop, rng):
    """Drops all the others while they are there, and plays on alone."""
    others = [key for key in laptop.chain.seating.signers if key != laptop.key]
    if others and not laptop.chain.is_over:
        closed = tuple(others if laptop.chain.is_drawing or rng.random() < 0.3 else ())
        laptop.do(lambda playing: playing.log.replica.drop((laptop.key,), closed))


def rewrite_history(laptop, rng):
    def tamper(_peer, data):
        frame = read_frame(data)
        if isinstance(frame, Rounds) and frame.rounds:
            rounds = [list(raws) for raws in frame.rounds]
            raws = rng.choice(rounds)
            raws[0] = bytes(64) + raws[0][64:]
            return [pack(replace(frame, rounds=rounds))]
        return [data]

    laptop.tamper = tamper


def boast(laptop, rng):
    """Lies about who signs on its line, and whom it can reach."""
    keys = [other.key for other in laptop.world.laptops]
    signers, links = (tuple(key for key in keys[:8] if rng.random() < 0.6) for _ in range(2))
    rewrite(
        laptop,
        lambda frame: [replace(frame, signers=signers, links=links) if isinstance(frame, StatusFrame) else frame],
    )


def keep_the_door_shut(laptop, _rng):
    laptop.playing.admission.requests_to_carry = list


def rewrite(laptop, change):
    laptop.is_honest = False
    laptop.tamper = lambda _, data: [pack(frame) for frame in change(read_frame(data))]


def babble(laptop, rng):
    laptop.tamper = lambda _, data: [
        data[: rng.randrange(len(data))] + rng.randbytes(3) if rng.random() < 0.05 else data
    ]


def play_nonsense(laptop, rng):
    if laptop.playing.moves.seats:
        shout(laptop, Act(*heading(laptop), (Move(laptop.seat, rng.randbytes(5)),), (), (rng.randbytes(80),), False))


def behave(laptop, _rng):
    laptop.tamper = None


CHEATS = [
    sign_twice, reveal_falsely, withhold, withhold, withhold, puppet, lie_about_state, forge, replay,
    visit_from_another_game, change_the_roster, change_the_roster, walk_off, rewrite_history, babble, play_nonsense,
    ask_for_a_redo, boast, keep_the_door_shut, behave, behave,
]  # fmt: skip
