"""S1, the lobby and rematches: who counts as the opener after a restart, whose pass is read, and ways back."""

import random
from contextlib import suppress

import pytest
from msgspec.structs import replace

from p2pgame.errors import TableCode, TableError
from p2pgame.node import notices
from p2pgame.node.frames import Ready, RejectReason, Start, TableInfo, TurnAway, Verdict, Welcome
from p2pgame.record.genesis import Genesis
from p2pgame.record.rematch import RematchPass
from p2pgame.record.rematch import table_of as table_of_key
from p2pgame.record.setup import Extras, Setup, pack_setup
from p2pgame_protocol.charter import Charter, Seat
from p2pgame_protocol.wire import pack
from tests.client.harness import Client
from tests.cluster.rematch import RematchWorld
from tests.cluster.world import World, rules
from tests.node.lobby.computer import arguments, opens_a_lobby
from tests.node.lobby.tables import comes_from_the_end_screen, hands_out, listing_of, lobby, opens_at, seated, shows
from tests.node.lobby.test_going_back_unasked import leaves_a_later_game, what_was_signed
from tests.node.lobby.test_ways_back import asks_again, changed_table, sends, table_of
from tests.node.seats import spare_asks

PROGRAM = ("--autoplay", "buyer")


def runs(computer, *words, sees=None):
    computer.in_sight = [sees] if sees else []
    computer._run(words[0], arguments(computer, *words))
    computer.world.run(3)
    return computer.laptop


def says_ready(world, *laptops):
    for laptop in laptops:
        if not laptop.playing and lobby(laptop).question:
            laptop.node.ready(lobby(laptop).question.number)
    world.run(1)


def all_sit(world, *laptops):
    world.until(lambda: all(map(seated, laptops)), 20)
    assert len({laptop.chain.game for laptop in laptops}) == 1


def silent_mock(world, table):
    mock = world.add("Z")
    mock.is_honest, mock.tamper = False, lambda *_: []
    mock.boot(table).open(["Z"], Setup(rules("classic")))
    return mock


def lists_as_started(mock, seats, setup):
    """Returns the charter of the game that the mock now lists."""
    charter = pack(Charter(mock.node.table_id, pack_setup(setup), tuple(seats)))
    keys = tuple(seat.key for seat in seats if seat.key)
    mock.node.table_info = lambda: TableInfo("A", len(seats), 0, None, Genesis(charter).id, first_keys=keys)
    return charter


def unfair_terms():
    return Setup(rules("classic", ("salary=777",)), is_open=True).with_extras([Extras(cash=1000)])


# `rematch` leaves for a lobby because of one pass, and `join` then reads another.


def lists_two_passes(computer, first, *, is_revised=False):
    """D has played a game with B that is not finished. Its mock opens a lobby on terms of its own."""
    other = leaves_a_later_game(computer)
    later = other.chain.game
    other.crash()
    mock = computer.world.add("D")
    mock.is_honest, table = False, table_of_key(mock.key, bytes(16))
    games = [first or later, later]
    passes = tuple(other.identity.seal("rematch", RematchPass(other.key, game, mock.key, table)).raw for game in games)
    mock.boot(table).open(["D"], unfair_terms(), start_at=2)
    info = mock.node.table_info
    listed = pack_setup(replace(unfair_terms(), passes=passes, is_revised=is_revised))
    mock.node.table_info = lambda: replace(info(), setup=listed) if not mock.playing else info()
    return mock


@pytest.mark.parametrize("first", [None, bytes(32)], ids=["control", "the first pass names no game of B's"])
def test_a_programs_rematch_signs_for_no_lobby_that_lists_two_passes(computer, last_game, first):
    """SPEC: a program approves whatever the opener sends, but "one that has asked for a rematch does neither"."""
    mock = lists_two_passes(computer, first)
    runs(computer, "rematch", *PROGRAM)
    guest = computer.looks_around(mock)
    computer.world.run(5)
    has_signed = seated(guest) and guest.genesis.charter.table == mock.node.table_id
    assert not has_signed, f"B asked to play A again, and {what_was_signed(guest)}"


def test_a_programs_rematch_accepts_no_invitation_that_lists_two_passes(computer, last_game):
    """The first pass names the game with A, in which D had no part. D's mock seats anyone, whatever their pass."""
    mock = lists_two_passes(computer, last_game.game, is_revised=True)
    mock.stage.seats.fits = lambda *_: True
    runs(computer, "rematch", *PROGRAM)
    guest = computer.looks_around(mock)
    computer.world.run(5)
    has_signed = seated(guest) and guest.genesis.charter.table == mock.node.table_id
    assert not has_signed, f"B asked to play A again, and {what_was_signed(guest)}"


def test_a_persons_rematch_asks_for_no_seat_in_a_lobby_that_lists_two_passes(computer, last_game):
    """SPEC: "A command that leaves for another game by itself only opens a key or a save that is stored"."""
    mock = lists_two_passes(computer, bytes(32))
    runs(computer, "rematch")
    guest = computer.looks_around(mock)
    computer.world.run(5)
    assert not mock.room.has_seat(guest.key), "B asked to play A again, and has a seat in D's lobby with a new key"


# `resume` takes whoever lists the table for its opener.


def has_lost_touch_with_a_lobby(computer, *options, says_no=False):
    """B has an unfinished game. B's window is closed in A's lobby, where everyone can read B's key."""
    leaves_a_later_game(computer).crash()
    opener = opens_a_lobby(computer.world)
    guest = runs(computer, "join", *options, sees=opener)
    guest.node.ready()
    if says_no:
        guest.node.wait()
    computer.stops()
    computer.world.run(1)
    return opener, guest.key


def lists_a_lobby_at(world, table):
    mock = world.add("Z")
    mock.is_honest = False
    mock.boot(table).open(["Z"], unfair_terms(), start_at=2)
    return mock


@pytest.mark.parametrize("is_mock", [False, True], ids=["control", "a stranger lists the table"])
def test_a_programs_resume_approves_only_what_the_opener_sets(computer, is_mock):
    """The opener's key is stored with B's, and so is B's approval of A's terms."""
    opener, key = has_lost_touch_with_a_lobby(computer, *PROGRAM)
    mock = lists_a_lobby_at(computer.world, opener.node.table_id)
    guest = runs(computer, "resume", *PROGRAM, sees=mock if is_mock else opener)
    is_back = guest.key == key
    assert is_back or is_mock
    assert not (is_back and seated(guest)), f"A's lobby is still open, and {what_was_signed(guest)}"


@pytest.mark.parametrize("is_mock", [False, True], ids=["control", "a stranger lists the table"])
def test_resume_heeds_a_room_from_the_stored_opener_alone(computer, is_mock):
    """The stranger is there for a moment only. A's lobby is open all the while, and B touches no key."""
    opener, key = has_lost_touch_with_a_lobby(computer)
    mock = lists_a_lobby_at(computer.world, opener.node.table_id)
    guest = runs(computer, "resume", sees=mock if is_mock else opener)
    shown = lobby(guest).names if guest.key == key and lobby(guest) else []
    mock.crash()
    computer.world.run(20)
    assert "Z" not in shown, (
        f"B is shown {shown}. Later A shows {lobby(opener).names}, with seats {lobby(opener).unready_seats} not ready, "
        f"and B still shows {lobby(guest).names}"
    )


@pytest.mark.parametrize("says_no", [False, True], ids=["control", "no approval is stored"])
def test_a_programs_resume_signs_no_strangers_charter(computer, says_no):
    opener, key = has_lost_touch_with_a_lobby(computer, says_no=says_no)
    mock = silent_mock(computer.world, opener.node.table_id)
    charter = lists_as_started(mock, [Seat("A", mock.key, None), Seat("B", key, None)], unfair_terms())
    # The harness gives a key that comes back its laptop's options, and not those of the command.
    computer.laptop.options = replace(computer.laptop.options, autoplay="buyer", is_always_ready=True)
    guest = runs(computer, "resume", *PROGRAM, sees=mock)
    sends(computer.world, mock, guest, Welcome(charter))
    assert not (guest.key == key and seated(guest)), f"A has started nothing, and {what_was_signed(guest)}"


# The way back to a rematch, from a later run.


@pytest.mark.parametrize("command", ["join", "rematch"], ids=["control", "rematch"])
def test_a_stranger_is_not_put_to_a_player_as_the_one_from_the_last_game(computer, last_game, command):
    """B's window is closed at A's plain table. Z lists it as started, with Z's key and no pass behind A's name."""
    world = computer.world
    opener = opens_at(world, last_game, "A", 1)
    opener.node.wait()
    key = computer.types("rematch").key
    world.until(lambda: key in opener.room.ready)
    table = opener.node.table_id
    computer.stops()
    opener.crash()
    mock = silent_mock(world, table)
    charter = lists_as_started(mock, [Seat("A", mock.key, None), Seat("B", key, None)], last_game.setup)
    if command == "join":
        computer._run("join", arguments_with(computer, listing_of(mock)))
    else:
        computer.types("rematch")
        computer.looks_around(mock)
    guest = computer.laptop
    world.until(lambda: mock in guest.cables)
    sends(world, mock, guest, Welcome(charter))
    question = lobby(guest) and lobby(guest).question
    assert not seated(guest)
    assert not question or question.changes.replaced or question.is_from_fellow_guest, (
        f"B is asked about {lobby(guest).names}, and is told of no change: {question}"
    )


def arguments_with(computer, listing):
    args = arguments(computer, "join")
    args.listing = listing
    return args


# The way back to a table with changes.


@pytest.mark.parametrize("answers", [False, True], ids=["control", "B says ready at the plain table"])
def test_the_openers_charter_at_a_changed_table_reaches_one_who_is_ready_for_the_plain_one(world, finished, answers):
    """All are honest. SPEC: with the plain approval it goes back, and the opener's charter counts there."""
    opener = changed_table(world, finished[0])
    guest = comes_from_the_end_screen(world, finished[1], "B", opener)
    third = asks_again(world, finished[2], "C", 1)
    opener.node.remove_guest(2)
    world.run(1)
    says_ready(world, guest)
    world.block([guest], [opener])
    opener.node.start()
    assert guest.key in opener.chain.seating.owners
    world.until(lambda: third.room.has_seat(guest.key))
    world.run(2)
    if answers:
        says_ready(world, guest)
    world.heal()
    world.run(10)
    for _ in range(40):
        says_ready(world, guest)
    assert seated(guest), f"A's game waits for B, who waits for {lobby(guest).awaited} and is asked nothing"


# A proven cheat.


@pytest.mark.parametrize("sender", ["a stranger", "the cheat"], ids=["control", "the cheat"])
def test_a_proven_cheat_does_not_seat_itself_with_a_charter(again, finished, sender):
    """SPEC: "such a key must be admitted by hand". A and B wait without C, and B's link to A breaks."""
    world = again
    for each in finished:
        each.convicted = frozenset({finished[2].old_key})
    keeper, guest = opens_at(world, finished[0], "A", 1), opens_at(world, finished[1], "B", 2)
    world.until(lambda: guest.key in keeper.room.ready)
    table, setup = keeper.node.table_id, keeper.node.status.setup  # The listing has the passes, and so the keys.
    cheat, stranger = silent_mock(world, table), silent_mock(world, table)
    seats = [replace(seat, key=cheat.key) if seat.name == "C" else seat for seat in keeper.room.seats]
    setup = replace(setup, passes=(*setup.passes, finished[2].sign_pass(cheat.key, table)))
    world.block([guest], [keeper])
    world.until(lambda: guest.node.status.opener_is_missing)
    mock = cheat if sender == "the cheat" else stranger
    world.connect(mock, guest)
    hands_out(world, mock, seats, setup, guest)
    assert not seated(guest), f"nobody has admitted C, and B signs for a game of {guest.history.names}"


def test_a_proven_cheat_whom_a_guest_admits_plays_the_rematch(world, finished):
    for each in finished:
        each.convicted = frozenset({finished[2].old_key})
    table = [asks_again(world, each, name, 3 - at) for at, (each, name) in enumerate(zip(finished, "ABC", strict=True))]
    guest = table[0]
    world.until(lambda: not lobby(guest).is_opener and guest.node.status.applicants)
    world.run(5)
    assert not any(map(seated, table))
    guest.node.admit(table[2].key)
    all_sit(world, *table)


# A person who has the name that a bot is given anew.


def played_with_a_newcomer(name):
    """B takes the first bot's seat, and someone with this name the last bot's."""
    world = World()
    [host] = world.seat("A", "turn-limit=1", bots=["buyer"] * 3)
    table = [host]
    for seat, player in (1, "B"), (3, name):
        table.append(spare_asks(world, host, player, seat=seat))
        world.until(lambda: seated(table[-1]))
    for laptop in table:
        laptop.set_options(autoplay="buyer")
    world.until(lambda: all(laptop.chain.is_over for laptop in table))
    assert host.history.names == ["A", "B", "Chip", name]
    return [laptop.node.rematch() for laptop in table]


def waits_for_b(world, name):
    first, _, third = played_with_a_newcomer(name)
    keeper, guest = opens_at(world, first, "A", 1), opens_at(world, third, "C", 2)
    world.run(5)
    says_ready(world, guest)
    assert lobby(keeper).left_out_by_start == ("B",)
    return keeper, guest


@pytest.mark.parametrize("name", ["Ola", "Robo"], ids=["control", "Robo"])
def test_play_without_one_player_leaves_out_no_other(again, name):
    """All are honest. The screen offers "play without B"."""
    keeper, _ = waits_for_b(again, name)
    keeper.node.start()
    again.run(1)
    assert not keeper.playing, f"the game began with {keeper.history.names}"


@pytest.mark.parametrize("name", ["Ola", "Robo"], ids=["control", "Robo"])
def test_a_guest_can_say_start_at_a_plain_rematch(again, name):
    _, guest = waits_for_b(again, name)
    guest.node.start()
    again.run(3)
    assert lobby(guest).is_opener and guest.node.status.setup.is_revised, "`start` did nothing, and was not refused"


# Changed minds and bad links in an ordinary lobby.


def test_no_with_the_link_down_holds_for_the_openers_charter_and_a_fellows():
    world, opener, guest, third = table_of("A", "B", "C")
    says_ready(world, guest, third)
    world.block([guest], [opener, third])
    opener.node.start()
    guest.node.wait()
    world.run(6)
    world.heal()
    world.run(5)
    assert seated(third) and not seated(guest)
    says_ready(world, guest)
    all_sit(world, opener, guest, third)


def test_a_change_and_its_undoing_with_the_lid_closed_asks_nothing():
    world, opener, guest = table_of("A", "B")
    says_ready(world, guest)
    world.block([guest], [opener])
    opener.node.add_bot("buyer")
    world.run(6)
    opener.node.remove_bot()
    world.heal()
    world.run(3)
    opener.node.start()
    all_sit(world, opener, guest)


def test_a_name_that_changed_keys_behind_a_closed_lid_is_put_to_the_guest():
    world, opener, guest, first = table_of("A", "B", ["Ola"])
    says_ready(world, guest)
    world.block([guest], [opener])
    first.crash()
    world.run(5)
    second = world.add("N")
    world.visit(second, opener, names=["ÓLA"])
    world.run(1)
    says_ready(world, opener, second)
    world.heal()
    world.run(3)
    opener.node.start()
    world.run(2)
    assert not opener.playing and [each.key for each in lobby(guest).question.changes.replaced] == [second.key]


def test_bots_that_change_places_are_put_to_the_guest():
    world, opener, guest = table_of("A", "B")
    opener.node.add_bot("buyer"), opener.node.add_bot("random")
    world.run(1)
    says_ready(world, guest)
    opener.node.remove_bot(2), opener.node.add_bot("buyer"), opener.node.start()
    world.run(2)
    assert not opener.playing and lobby(guest).question.changes.bots


def test_a_stand_in_rule_that_crosses_the_last_ready_starts_nothing():
    world, opener, guest = table_of("A", "B", start_at=2)
    guest.node.ready()
    opener.node.change_stand_in_after(30)
    world.run(2)
    assert not opener.playing and lobby(guest).question.changes.earlier_setup
    says_ready(world, guest)
    all_sit(world, opener, guest)


def test_a_guest_who_gives_up_their_own_handicap_by_a_rename_is_put_to_the_others():
    world, opener, guest, third = table_of("A", "B", "C")
    opener.node.change_handicap(1, 500)
    world.run(1)
    says_ready(world, guest, third)
    guest.node.change_party(["X"]), guest.node.start()
    world.run(2)
    assert not lobby(guest).question
    assert all(lobby(each).question.changes.handicaps for each in (opener, third))


# Mocks in an ordinary lobby.


def test_a_charter_with_the_cards_in_another_order_is_put_to_the_guest(three):
    world, mock, guest, _ = three
    setup = mock.node.status.setup
    first, *others = setup.rules.decks
    changed = replace(setup.rules, decks=(replace(first, cards=first.cards[::-1]), *others))
    hands_out(world, mock, mock.room.seats, replace(setup, rules=changed), guest)
    assert not seated(guest) and lobby(guest).question.changes.earlier_setup


def test_a_name_that_is_cleaned_into_a_known_one_keeps_its_key(three):
    world, mock, guest, _ = three
    first, second, _third = mock.room.seats
    seats = [first, second, Seat("\x1b[1m c\u200b ", mock.key, None)]
    hands_out(world, mock, seats, mock.node.status.setup, guest)
    assert not seated(guest) and lobby(guest).question.changes.replaced


def test_a_name_that_was_seen_in_one_room_only_keeps_its_key(three):
    world, mock, guest, third = three
    seats = mock.room.seats
    shows(world, mock, guest, [*seats, Seat("Ida", third.key, None)])
    shows(world, mock, guest, seats)
    hands_out(world, mock, [*seats, Seat("Ida", mock.key, None)], mock.node.status.setup, guest)
    assert not seated(guest) and lobby(guest).question.changes.replaced


def test_a_fellows_charter_with_the_openers_name_on_its_own_key_is_put_to_the_guest(three):
    world, opener, guest, mock = three
    first, second, third = opener.room.seats
    world.block([guest], [opener])
    world.until(lambda: mock in guest.cables)
    seats = [replace(first, key=mock.key), second, replace(third, key=opener.key)]
    hands_out(world, mock, seats, opener.node.status.setup, guest)
    assert not seated(guest) and lobby(guest).question.is_from_fellow_guest
    world.heal()
    world.run(3)
    assert not lobby(guest).question and guest.key in opener.room.ready


def test_a_guests_verdict_and_start_in_one_read_seat_no_namesake():
    world, opener, mock, first = table_of("A", "B", ["Ola"], is_open=False)
    first.crash()
    second = world.add("N")
    world.run(1)
    world.visit(second, opener, names=["Ola"])
    world.run(1)
    says_ready(world, mock)
    sends(world, mock, opener, Verdict(second.key, True), Start())
    says_ready(world, mock, second)
    sends(world, mock, opener, Start(), Ready(opener.room.terms_id))
    assert not opener.playing and lobby(opener).question.changes.replaced


# Rematches.


def test_a_keepers_room_with_changes_approves_nothing_when_it_is_undone(again, finished):
    world = again
    mock, guest = opens_at(world, finished[0], "A", 1), opens_at(world, finished[1], "B", 2)
    mock.node.wait()
    opens_at(world, finished[2], "C", 3)
    world.run(5)
    room, changed = mock.room, replace(mock.node.status.setup, time_limit=60)
    mock.tamper = lambda *_: []
    sends(world, mock, guest, replace(room, setup=pack_setup(changed)))
    number = lobby(guest).question.number
    sends(world, mock, guest, room)
    guest.node.ready(number)
    hands_out(world, mock, room.seats, changed, guest)
    assert not seated(guest) and lobby(guest).question.number != number


def test_a_pass_for_another_table_does_not_make_a_key_the_old_players(again, finished):
    world = again
    mock, guest = opens_at(world, finished[0], "A", 1), opens_at(world, finished[1], "B", 2)
    world.until(lambda: guest.key in mock.room.ready)
    third, setup = world.add("C"), mock.node.status.setup
    seats = [replace(seat, key=third.key) if seat.name == "C" else seat for seat in mock.room.seats]
    passes = (*setup.passes, finished[2].sign_pass(third.key, bytes(16)))
    hands_out(world, mock, seats, replace(setup, passes=passes), guest)
    assert not seated(guest) and [each.name for each in lobby(guest).question.changes.replaced] == ["C"]


def test_a_rematch_meets_after_the_keeper_turns_one_guest_away_as_closed(world, finished):
    keeper, guest = asks_again(world, finished[0], "A", 1), asks_again(world, finished[1], "B", 2)
    world.until(lambda: guest.key in keeper.room.ready)
    world.carry(keeper, guest, pack(TurnAway(RejectReason.CLOSED)))
    world.until(lambda: lobby(guest).is_opener)
    all_sit(world, keeper, guest, asks_again(world, finished[2], "C", 3))


def test_a_change_by_the_last_to_be_ready_starts_no_plain_game(world, finished):
    keeper, guest = asks_again(world, finished[0], "A", 1), asks_again(world, finished[1], "B", 2)
    guest.node.wait()
    third = asks_again(world, finished[2], "C", 3)
    world.run(5)
    guest.node.change_time_limit(600)
    world.run(3)
    assert not any(each.playing for each in (keeper, guest, third)) and lobby(guest).question
    for each in keeper, third:
        each.node.accept_invitation(guest.node.table_id)
    world.run(3)
    says_ready(world, keeper, guest, third)
    guest.node.start()
    all_sit(world, keeper, guest, third)
    assert third.genesis.setup.time_limit == 600


def test_two_players_meet_by_the_screen_when_a_keeper_shows_one_room_and_stops(again, finished, tmp_path):
    world = again
    mock, guest, third = (opens_at(world, finished[at], name, at + 1) for at, name in enumerate("ABC"))
    mock.node.wait()
    client, other = Client(guest, tmp_path / "B"), Client(third, tmp_path / "C")
    world.run(5)
    mock.is_honest, mock.tamper = False, lambda *_: []
    client.type("start")
    world.run(4)
    other.type("yes")
    world.run(3)
    other.type("ready")
    all_sit(world, guest, third)
    assert "A" not in guest.history.names


def takes_a_step(world, rng, laptop, *, stays):
    node, shown = laptop.node, lobby(laptop)
    seat = rng.randrange(len(shown.seats))
    party = rng.sample(["A", "B", "C", "K", "b", "Robo"], rng.choice([1, 1, 2]))
    steps = [
        node.ready,
        node.wait,
        lambda: node.change_party(party),
        lambda: node.change_handicap(seat, rng.choice([0, 500])),
        lambda: node.choose_look(seat, rng.randrange(10), 0),
        lambda: node.add_bot("buyer"),
        node.remove_bot,
        lambda: [world.sever(laptop, other, rng.choice([0, 3])) for other in list(laptop.cables)],
    ]
    if not stays:
        steps += [lambda each=each: node.accept_invitation(each.table.table) for each in node.status.invitations] * 3
    with suppress(TableError):
        rng.choice(steps)()


@pytest.mark.parametrize("seed", range(4))
def test_a_rematch_is_played_after_everyone_has_fiddled_with_it(finished, seed):
    """All are honest. Afterwards they go to one table with changes, and only say ready."""
    world, rng = RematchWorld(seed), random.Random(seed)
    world.referee.terms.sits_down = lambda *_: None
    table = [opens_at(world, each, name, rng.randrange(256)) for each, name in zip(finished, "ABC", strict=True)]
    host = table[0]
    host.node.change_time_limit(600)
    for _ in range(40):
        laptop = rng.choice([each for each in table if lobby(each)])
        takes_a_step(world, rng, laptop, stays=laptop is host)
        world.run(rng.choice([0, 0.02, 1]))
    world.run(10)
    assert not any(each.playing for each in table)
    for each in table:
        if each.node.table_id != host.node.table_id:
            each.node.accept_invitation(host.node.table_id)
            world.run(3)
    world.run(5)
    come = [each for each in table if host.room.has_seat(each.key)]
    assert all(each in come or each.told(notices.TurnedAway) for each in table)
    while lobby(host).reserved_seats:
        host.node.remove_guest(lobby(host).reserved_seats[0])
    world.run(1)
    for _ in range(2):
        says_ready(world, *come)
    host.node.start()
    all_sit(world, *come)


def test_a_guest_can_take_an_awaited_player_to_their_keyboard_at_a_full_table(again, finished):
    opener = changed_table(again, finished[0])
    while len(opener.room.seats) < opener.node.status.setup.rules.max_players:
        opener.node.add_bot("buyer")
    guest = comes_from_the_end_screen(again, finished[1], "B", opener)
    with pytest.raises(TableError, match=TableCode.FULL):
        guest.node.change_party(["B", "D"])
    guest.node.change_party(["B", "C"])
    again.run(1)
    assert lobby(guest).own_names == ("B", "C")
