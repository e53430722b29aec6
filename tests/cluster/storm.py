"""One seed's story: a table goes through faults and cheats, the faults heal, and the game must go on.

Run many with `python -m tests.cluster.storm FIRST_SEED COUNT [JOBS]`.
"""

import sys
from collections import Counter
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from multiprocessing import Pool
from unittest.mock import patch

from p2pgame.engine import Refused
from p2pgame.errors import TableError
from p2pgame.node import SeatState, notices
from p2pgame.node.notices import WaitReason
from p2pgame.record.table_moves import Agree, Disagree, HandedOver, LastRound, Limit, LimitSet, Undo, Undone
from p2pgame_protocol import keys
from p2pgame_protocol.notes import Meaning
from tests.cluster import seat_faults
from tests.cluster.cheats import CHEATS
from tests.cluster.lobby import lobby_storm
from tests.cluster.moments import audited, record_of
from tests.cluster.promises import require
from tests.cluster.recovery import require_recovery
from tests.cluster.rematch import rematch_storm
from tests.cluster.world import World

REMATCH_EVERY = 10  # seeds
COUNTED = Undone | LimitSet | LastRound | HandedOver
PATIENCE = 6  # seconds that a player waits for an answer to `rewind`


def nothing():
    pass


@contextmanager
def shortcuts():
    """Spares the laptops of one process from checking a signature that it made."""
    made, sign, check = set(), keys.Identity.sign, keys.check_signature

    def signing(identity, tag, content):
        made.add((identity.key, tag, content, signature := sign(identity, tag, content)))
        return signature

    with ExitStack() as stack:
        stack.enter_context(patch.object(keys.Identity, "sign", signing))
        stack.enter_context(patch.object(keys, "check_signature", lambda *parts: parts in made or check(*parts)))
        yield


class Storm:
    def __init__(self, seed, tricks=CHEATS):
        self.tricks = tricks
        self.world = world = World(seed, real_dice=True)
        self.rng = rng = world.rng
        people = [*"ABCDE"[: rng.choice([2, 2, 3, 3, 3, 4, 4, 5])]]
        if len(people) < 5 and rng.random() < 0.15:
            people[0] += "Z"
        self.laptops = world.seat(
            people,
            *rng.choice([(), (), ("turn-limit=2",), ("start-cash=100", "dealt-deeds=3")]),
            base=rng.choice(["classic", "electrowind", "millionaer"]),
            bots=["random"] * (rng.random() < 0.4),
            stand_in_after=rng.choice([0, 0, 2]),
            time_limit=rng.choice([0, 0, 10]),
            pace=0.5,
            claim_seconds=1,
        )
        self.cheats = rng.sample(self.laptops, rng.choice([0, rng.randrange(len(people))]))
        self.backups = {}
        self.is_calm = False
        self.idle_until = {}
        self.asked_at = {}
        self.asked_again = set()  # The seats that each laptop has asked for, after losing them.
        self.says_yes_to_seats = False
        for laptop in self.laptops:
            laptop.is_honest = laptop not in self.cheats
            laptop.set_options(autoplay="random" if rng.random() < 0.2 else None)
            laptop.on_tick = self.be_a_player

    def run(self):
        world, rng = self.world, self.rng
        world.delay = rng.choice([0.005, 0.05, 0.15])
        faults = [self.crash] * 3 + [self.restart] * 3 + [self.partition, self.cut_one_link] * 2
        faults += [world.heal, world.heal, self.leave, self.arrive, self.restore, self.chat, self.walk_away] + [
            self.cheat
        ] * 8 * bool(self.cheats)
        if rng.random() < 0.5:
            faults += [partial(seat_faults.ask_for_a_seat, self)] * 5 + [partial(seat_faults.come_with_a_spare, self)]
        for _ in range(rng.randrange(4, 20)):
            rng.choice(faults)()
            world.run(rng.expovariate(1 / 2.5))
        self.recover()
        has_moved = rng.random() < 0.2 and seat_faults.lose_a_laptop(self)
        return self.tally() + Counter(dead_laptops=int(has_moved))

    def be_a_player(self, laptop):
        """In the storm players are rash. Afterwards they only answer what their screens ask, one way or the other."""
        rng, status = self.rng, laptop.node.status
        playing = status.playing
        if not self.is_calm and self.world.now < self.idle_until.get(laptop, 0):
            return
        with suppress(TableError, Refused):
            if seat_faults.answer_about_seats(self, laptop) or not laptop.node:
                return
            if playing.rewind_request:
                rng.choice([laptop.rejoin, partial(laptop.call, laptop.node.refuse, Meaning.NO_REWIND), nothing])()
            elif playing.split and playing.split.advised:
                self.answer(laptop, playing)
            elif playing.split and rng.random() < (0.5 * playing.split.was_declined if self.is_calm else 0.05):
                self.accept(laptop)
            elif playing.proposal or self.is_fed_up(laptop.playing):
                laptop.go_on()
            elif playing.seat_state is SeatState.LEFT:
                laptop.crash()
            elif playing.vote and playing.history.adapter.votes.holds_game | (rng.random() < 0.5):
                self.vote(laptop, playing)
            elif not self.is_calm and playing.own_seats and rng.random() < 0.15:
                self.ask_for_a_vote(laptop, playing)
            elif status.applicants:
                laptop.call(laptop.node.admit, status.applicants[0].key)
            elif not playing.away_seats.isdisjoint(playing.own_seats):
                laptop.call(laptop.node.come_back)
            elif not laptop.options.autoplay:
                laptop.play_as("random")

    def vote(self, laptop, playing):
        """Those who are asked mostly agree. The others may get tired of waiting, or just play on."""
        rng, number = self.rng, playing.vote.number
        if seats := playing.seats_asked_to_vote:
            laptop.play(rng.choice([Agree, Agree, Agree, Disagree])(number), seats[0])
        elif playing.own_seats and rng.random() < 0.1:
            laptop.play(Disagree(number), rng.choice(playing.own_seats))
        elif rng.random() < 0.1:
            laptop.play_as("random")

    def ask_for_a_vote(self, laptop, playing):
        seat = self.rng.choice(playing.own_seats)
        if move := playing.history.adapter.votes.latest_move(seat):
            laptop.play(Undo(move.number), seat)
        elif self.rng.random() < 0.1:
            laptop.play(Limit(self.rng.choice([0, 3, 20])), seat)

    def answer(self, laptop, playing):
        """Says `rejoin` or `rewind`. After a `rewind` that is refused or goes unanswered, it gives in or goes on."""
        rng, now = self.rng, self.world.now
        asked_at = self.asked_at.get((laptop, playing.split.round))
        if rng.random() < 0.5:
            return
        if asked_at is None and rng.random() < 0.4:
            self.asked_at[laptop, playing.split.round] = now
            laptop.rewind()
        elif playing.rewind_waits_for and asked_at is not None and now < asked_at + PATIENCE:
            return
        elif asked_at is not None and not self.is_calm and rng.random() < 0.3:
            laptop.go_on()
        else:
            self.accept(laptop)

    def accept(self, laptop):
        if laptop.split is None:  # The player has just taken a request back, and that step has ended the summary.
            return
        if laptop.split.seats_to_decide:
            seat_faults.answer_for_a_lost_seat(self, laptop)
        else:
            laptop.rejoin()

    def is_fed_up(self, playing):
        missing, vote = playing.presence.missing, playing.drop_vote.own
        if missing.keys() <= (vote.without if vote else set()) or playing.review.is_reading:
            return not self.is_calm and self.rng.random() < 0.02
        if not self.is_calm:
            return self.rng.random() < 0.3
        patience = 3
        if any(why in (WaitReason.READING, WaitReason.OTHER_FORK) for why in missing.values()):
            patience = 2 * PATIENCE
        return playing._context.awake - max(playing.presence.missing_since.values()) > patience

    def some(self, laptops):
        laptops = list(laptops)
        return [self.rng.choice(laptops)] if laptops else []

    def playing(self):
        return [laptop for laptop in self.laptops if laptop.playing]

    def crash(self):
        for laptop in self.playing() if self.rng.random() < 0.15 else self.some(self.playing()):
            self.backups.setdefault(laptop, laptop.disk.backup())
            laptop.fuse = self.rng.randrange(25)

    def restart(self):
        for laptop in self.laptops:
            if laptop.disk and not laptop.node and self.rng.random() < 0.8:
                laptop.restart()

    def restore(self):
        """An older folder voids the promises to its own player, and to nobody else."""
        for laptop in self.some(self.backups):
            if sum(other.is_honest for other in self.laptops) > 1:
                laptop.crash()
                laptop.is_honest, laptop.disk = False, self.backups[laptop].backup()
                laptop.restart()

    def partition(self):
        these = [laptop for laptop in self.laptops if self.rng.random() < 0.5]
        self.world.block(these, [laptop for laptop in self.laptops if laptop not in these])

    def cut_one_link(self):
        one, other = self.rng.sample(self.laptops, 2)
        self.world.block([one], [other])

    def leave(self):
        for laptop in self.some(self.playing()):
            laptop.leave()

    def walk_away(self):
        """A player leaves the keyboard for a while, and may say so."""
        for laptop in self.some(self.playing()):
            self.idle_until[laptop] = self.world.now + 45
            with suppress(TableError):
                if laptop.playing.moves.seats and self.rng.random() < 0.5:
                    laptop.call(laptop.node.go_away, laptop.seat)
            if self.rng.random() < 0.3:
                self.world.run(25)

    def chat(self):
        for laptop in self.some(self.playing()):
            laptop.do(lambda playing: playing.say(0, "hello"))

    def arrive(self):
        for contact in self.some(self.playing()):
            self.add_laptop("N", contact, wants_seat=contact.chain.seating.free_seat() is not None)

    def add_laptop(self, name, contact, *, wants_seat):
        newcomer = self.world.add(f"{name}{len(self.laptops)}", pace=0.5, claim_seconds=1)
        newcomer.on_tick = self.be_a_player
        self.laptops.append(newcomer)
        self.world.visit(newcomer, contact, wants_seat=wants_seat, names=[name])
        return newcomer

    def cheat(self):
        for laptop in self.some(laptop for laptop in self.cheats if laptop.playing):
            self.rng.choice(self.tricks)(laptop, self.rng)

    def recover(self):
        """The cheats go home, and so may any of the others but one."""
        world, rng = self.world, self.rng
        self.is_calm, world.delay = True, 0.01
        world.heal()
        staying = [laptop for laptop in self.laptops if laptop.disk and laptop not in self.cheats]
        if rng.random() < 0.3:
            staying = rng.sample(staying, rng.randint(1, len(staying)))
        for laptop in self.laptops:
            laptop.fuse = None
            if laptop not in staying or (laptop.playing and laptop.playing.seat.state.is_leaving):
                laptop.crash()
            if laptop in staying and not laptop.node:
                laptop.restart()
        self.staying = staying
        require_recovery(world, staying)

    def tally(self):
        laptop = self.staying[0]
        history = audited(record_of(laptop)).history
        events = history.log
        if laptop.is_honest:
            self.world.referee.check_result(laptop, history)
        require(events == laptop.playing.log.history.log, "P1: the record tells another story than the screen")
        shown = [notice for each in self.laptops for notice in each.told(notices.Happened)]
        seen = Counter(str(h.event.kind) for h in shown if isinstance(h.event, notices.SeatsChanged))
        seen += Counter(type(h.event).__name__ for h in events if isinstance(h.event, COUNTED))
        told = Counter(type(notice).__name__ for each in self.laptops for notice in each.notices)
        return Counter(
            set(seen)
            | told.keys()
            & {
                "Split",
                "RewindAsked",
                "SaidNo",
                "AreYouThere",
                "Confirmed",
                "Rewound",
                "Cheated",
                "StaleFolder",
                "BadPeer",
                "Over",
            }
        ) + Counter(seeds=1, rounds=laptop.chain.height)


def weather(seed, tricks=CHEATS):
    """Runs one seed, and counts the kinds of thing that happened in it."""
    with shortcuts():
        seen = Storm(seed, tricks).run()
        if seed % REMATCH_EVERY == 0:
            seen += Counter(rematches=1, rematches_begun=rematch_storm(seed))
        if seed % REMATCH_EVERY == 1:
            seen += Counter(lobbies=1, lobbies_begun=lobby_storm(seed))
        return seen


def _report(seed):
    try:
        return weather(seed)
    except Exception as error:
        print(f"seed {seed}: {error!r}", flush=True)
        return Counter(seeds=1, failed=1)


if __name__ == "__main__":
    first, count, *jobs = map(int, sys.argv[1:])
    with Pool(*jobs) as pool:
        total = sum(pool.imap_unordered(_report, range(first, first + count), 20), Counter())
    print(", ".join(f"{kind}: {times}" for kind, times in sorted(total.items())))
    sys.exit(bool(total["failed"]))
