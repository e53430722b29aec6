"""S1, the lobby and rematches: namesakes at a full table, guests who are ready and hold a start, and late frames."""

from contextlib import suppress
from itertools import count

import pytest
from msgspec.structs import replace

from p2pgame.errors import TableError
from p2pgame.node import notices
from p2pgame.node.frames import JoinRequest, LookChosen, NoteFrame, Ready, Start, Verdict, Welcome
from p2pgame.record.setup import Extras, Setup, pack_setup
from p2pgame_protocol.charter import Charter, Seat
from p2pgame_protocol.wire import MAX_SEATS, pack
from tests.client.harness import Client
from tests.cluster.rematch import RematchWorld
from tests.cluster.world import NOWHERE, rules
from tests.node.lobby.tables import comes_from_the_end_screen, hands_out, lobby, seated, shows
from tests.node.lobby.test_ways_back import asks_again, changed_table, sends, table_of


@pytest.fixture
def unlisted(monkeypatch):
    """Nobody reads listings here, since the harness stops at one that has too many seats."""
    monkeypatch.setattr(RematchWorld, "_look", lambda _: None)
    world = RematchWorld()
    world.referee.terms.sits_down = lambda *_: None
    return world


def says_ready(world, *laptops):
    for laptop in laptops:
        laptop.node.ready()
    world.run(1)


def all_sit(world, *laptops):
    world.until(lambda: all(map(seated, laptops)), 15)
    assert len({laptop.chain.game for laptop in laptops}) == 1


def all_at_a_changed_table(world, finished):
    opener = changed_table(world, finished[0])
    guests = [comes_from_the_end_screen(world, finished[number], "ABC"[number], opener) for number in (1, 2)]
    world.run(1)
    return opener, *guests


def fill_with_bots(opener, seats=MAX_SEATS):
    while len(lobby(opener).seats) < seats:
        opener.node.add_bot("buyer")


def lid_closes(world, laptop):
    world.block([laptop], [other for other in world.laptops if other is not laptop])


def lid_opens(world, laptop):
    world.blocked = {pair for pair in world.blocked if laptop.key not in pair}


# Two seats with one name, at a changed rematch that is full.


@pytest.mark.parametrize("child", ["D", "C"], ids=["control", "a namesake"])
def test_a_namesake_of_an_awaited_player_does_not_overfill_a_changed_rematch(unlisted, finished, child):
    """All are honest. With the Wi-Fi down B adds X, while A gives the last seat to a bot. B is back before C."""
    world = unlisted
    opener, guest, third = all_at_a_changed_table(world, finished)
    guest.node.change_party(["B", child])
    world.run(1)
    fill_with_bots(opener, MAX_SEATS - 1)
    world.run(1)
    lid_closes(world, guest), lid_closes(world, third)
    guest.node.change_party(["B", child, "X"])
    fill_with_bots(opener)
    world.run(5)
    world.heal(), lid_closes(world, third)
    world.run(3)
    size = len(lobby(opener).seats)
    world.heal()
    world.run(3)
    assert (size, third.told(notices.TurnedAway)[:1]) == (MAX_SEATS, [])


@pytest.mark.parametrize("child", ["D", "C"], ids=["control", "a namesake"])
def test_a_pass_holder_cannot_shut_an_awaited_player_out_of_their_reserved_seat(unlisted, finished, child):
    world = unlisted
    opener, mock, third = all_at_a_changed_table(world, finished)
    mock.node.change_party(["B", child])
    world.run(1)
    fill_with_bots(opener)
    lid_closes(world, third)
    world.run(5)
    mock.node.received = lambda *_: None
    sends(world, mock, opener, JoinRequest(("B", child, "X"), True))
    world.heal()
    world.run(3)
    assert opener.room.has_seat(third.key), (lobby(opener).names, third.told(notices.TurnedAway)[:1])


def test_a_player_who_comes_back_before_a_namesake_loses_no_handicap_unasked(again, finished):
    world = again
    opener, guest, third = all_at_a_changed_table(world, finished)
    opener.node.change_handicap(2, 500)
    guest.node.change_party(["B", "C"])
    world.run(1)
    says_ready(world, opener, guest, third)
    lid_closes(world, guest), lid_closes(world, third)
    world.run(5)
    world.heal(), lid_closes(world, guest)
    world.run(3)
    [seat] = lobby(third).own_seats
    assert third.node.status.setup.extras_of(seat).cash == 500 or lobby(third).question


def test_a_guest_whose_party_has_outgrown_a_full_changed_table_can_come_again(again, finished):
    world = again
    opener = changed_table(world, finished[0])
    guest = comes_from_the_end_screen(world, finished[1], "B", opener)
    guest.node.change_party(["B", "C"])
    world.run(1)
    fill_with_bots(opener)
    lid_closes(world, guest)
    world.run(5)
    third = comes_from_the_end_screen(world, finished[2], "C", opener)
    world.heal()
    world.run(3)
    guest.crash()
    guest = comes_from_the_end_screen(world, finished[1], "B", opener)
    says_ready(world, opener, guest, third)
    opener.node.start()
    all_sit(world, opener, guest, third)


def test_two_namesakes_at_one_keyboard_swap_no_handicap_unasked():
    world, opener, guest = table_of("A", ["Ola", "Ola"])
    opener.node.change_handicap(2, 500)
    world.run(1)
    says_ready(world, guest)
    lid_closes(world, guest)
    world.run(5)
    world.heal()
    world.run(3)
    is_kept = opener.node.status.setup.extras_of(2).cash == 500
    assert is_kept or (lobby(opener).question and lobby(guest).question)


# A guest who is ready, and keeps the others from starting.


def tries_to_start_without(world, opener, guest, mock, also=lambda: None):
    """A and B try all that they can type, a second apart. Returns the refusals, or None if they got on."""

    def remove_the_mock():
        opener.node.remove_guest([seat.key for seat in lobby(opener).seats].index(mock.key))

    refusals = set()
    for turn in range(2):
        change = lambda turn=turn: opener.node.change_time_limit(600 + turn)  # noqa: E731
        for act in guest.node.ready, opener.node.ready, opener.node.start, remove_the_mock, also, also, also, change:
            try:
                act()
            except TableError as error:
                refusals.add(error.code)
            world.run(1)
            if seated(guest) or not opener.room.has_seat(mock.key):
                return None
    return refusals


@pytest.mark.parametrize("gap", [5, 0.05], ids=["control", "twenty a second"])
def test_the_opener_can_go_on_without_a_ready_guest_who_keeps_changing_their_piece(gap):
    """B's link is slow, so each `ready` names a room that Z's next piece has replaced. Z's own link is quick."""
    world, opener, guest, mock = table_of("A", "B", "Z", is_open=False)
    mock.is_honest = False
    mock.set_options(is_always_ready=True)
    says_ready(world, mock)
    world.delay = 0.002
    guest.tamper = lambda peer, data: world.later(0.1, world.carry, guest, peer, data) or []
    looks = count()

    def choose():
        number = next(looks)
        if not mock.playing:
            world.carry(mock, opener, pack(LookChosen(2, number % 9 + 1, number // 9 % 9 + 1)))
            world.later(gap, choose)

    choose()
    refusals = tries_to_start_without(world, opener, guest, mock)
    assert refusals is None, f"no game, A waits for seats {lobby(opener).unready_seats}, and is told {refusals}"


@pytest.mark.parametrize("replaces_them", [False, True], ids=["control", "two at a time"])
def test_the_opener_can_go_on_without_a_ready_guest_who_keeps_letting_in_guests_who_are_not(replaces_them):
    """The door is shut, but any guest may admit. A takes each "play without" that the screen offers."""
    world, opener, guest, mock = table_of("A", "B", "Z", is_open=False)
    mock.is_honest = False
    mock.set_options(is_always_ready=True)
    says_ready(world, mock)
    friends, numbers = [], count()

    def bring_friends():
        for friend in [friend for friend in friends if not friend.node]:
            friends.remove(friend)
        while len(friends) < 2 and not opener.playing:
            friends.append(world.add("Y"))
            world.visit(friends[-1], opener, names=[f"Y{next(numbers)}"])
        for applicant in mock.node.status.applicants:
            world.carry(mock, opener, pack(Verdict(applicant.key, True)))
        if replaces_them or world.now < until:
            world.later(0.1, bring_friends)

    def play_without():
        for seat in [seat for seat in lobby(opener).unready_seats if seat > 2][:1]:
            opener.node.remove_guest(seat)
            for friend in friends:
                if friend.node and all(each.key != friend.key for each in lobby(opener).seats):
                    friend.crash()

    until = world.now + 0.8
    bring_friends()
    world.run(1)
    refusals = tries_to_start_without(world, opener, guest, mock, play_without)
    assert refusals is None, f"no game, the table is {lobby(opener).names}, and A is told {refusals}"


def test_the_opener_can_remove_a_ready_guest_who_takes_their_seat_back_under_a_known_name():
    world, opener, guest, third, mock = table_of("A", "B", "C", "Z")
    says_ready(world, guest, mock)
    third.crash()
    mock.set_options(is_always_ready=True)
    world.run(1)
    mock.node.change_party(["C"])
    world.run(1)
    opener.node.remove_guest(2)
    mock.crash()
    world.run(1)
    opener.node.start()
    all_sit(world, opener, guest)


# Frames that cross the start.


@pytest.mark.parametrize(
    "act",
    [
        lambda node: node.start(),
        lambda node: node.choose_look(1, 5, 5),
        lambda node: node.say(0, "hello"),
        lambda node: node.change_party(["Bea"]),
    ],
    ids=["start", "a piece", "chat", "a new name"],
)
def test_a_guests_command_that_crosses_the_start_costs_neither_seat_nor_link(act):
    world, opener, guest = table_of("A", "B")
    says_ready(world, guest)
    cable = guest.cables[opener]
    opener.node.start(), act(guest.node)
    all_sit(world, opener, guest)
    world.run(2)
    assert guest.cables[opener] is cable and tuple(guest.history.names) == ("A", "B")


def test_a_child_who_is_added_while_a_charter_waits_for_its_answer_does_not_block_the_answer():
    world, opener, guest = table_of("A", "B")
    says_ready(world, guest)
    guest.node.wait(), opener.node.start()
    world.run(1)
    guest.node.change_party(["B", "Kid"])
    world.run(1)
    assert not seated(guest)
    guest.node.ready(lobby(guest).question.number)
    all_sit(world, opener, guest)


def test_a_child_who_is_taken_away_as_the_game_starts_is_seated_only_with_the_terms_that_were_approved():
    world, opener, guest = table_of("A", ["B", "Kid"])
    opener.node.change_handicap(2, 500)
    world.run(1)
    says_ready(world, guest)
    guest.node.change_party(["B"]), opener.node.start()
    all_sit(world, opener, guest)
    assert guest.genesis.setup.extras_of(2).cash == 500


def test_a_charter_that_waits_outlasts_many_broken_links_under_one_question():
    world, opener, guest = table_of("A", "B")
    says_ready(world, guest)
    guest.node.wait(), opener.node.start()
    world.run(1)
    number = lobby(guest).question.number
    for _ in range(3):
        lid_closes(world, guest), world.run(8), world.heal(), world.run(2)
    assert not seated(guest)
    guest.node.ready(number)
    all_sit(world, opener, guest)


def test_a_visitor_whom_a_guest_admits_as_the_game_starts_gets_no_seat():
    world, opener, guest = table_of("A", "B", is_open=False)
    opener.node.add_bot("buyer")
    world.run(1)
    says_ready(world, guest)
    visitor = world.add("V")
    world.visit(visitor, opener)
    world.run(1)
    guest.node.admit(visitor.key), opener.node.start()
    world.run(5)
    assert seated(guest) and not seated(visitor)


# Rooms and charters from a mock.


def test_a_room_that_calls_a_guest_ready_and_starting_approves_nothing():
    world, mock, guest = table_of("A", "B")
    sends(world, mock, guest, replace(mock.room, ready=(mock.key, guest.key), is_starting=True, start_at=2))
    hands_out(world, mock, mock.room.seats, mock.node.status.setup, guest)
    assert not guest.playing and lobby(guest).question


def test_a_charter_that_was_refused_and_then_undone_in_a_room_is_not_signed():
    world, mock, guest = table_of("A", "B")
    says_ready(world, guest)
    seats, setup = mock.room.seats, mock.node.status.setup
    hands_out(world, mock, seats, replace(setup, stand_in_after=1), guest)
    shows(world, mock, guest, seats)
    guest.node.ready()
    world.run(2)
    assert not guest.playing and guest.node.status.setup == setup


def test_a_charter_that_gives_the_guest_the_openers_seat_too_is_put_to_them():
    world, mock, guest = table_of(["A", "Kid"], "B")
    says_ready(world, guest)
    first, child, own = mock.room.seats
    hands_out(world, mock, [first, replace(child, key=guest.key), own], mock.node.status.setup, guest)
    assert not guest.playing and lobby(guest).question.changes.replaced


def test_a_handicap_is_not_shed_by_showing_its_seat_as_reserved_first():
    world, mock, guest = table_of("A", ["B", "Kid"])
    mock.node.change_handicap(2, 500)
    world.run(1)
    says_ready(world, guest)
    first, own, child = mock.room.seats
    shows(world, mock, guest, [first, own, replace(child, key=None)])
    hands_out(world, mock, [first, own], replace(mock.node.status.setup, extras=()), guest)
    assert not guest.playing and lobby(guest).question.changes


def test_a_charter_in_another_revision_of_the_rules_is_put_to_a_player_who_asked_to_play_again(world, finished):
    mock, guest = asks_again(world, finished[0], "A", 1), asks_again(world, finished[1], "B", 2)
    third = asks_again(world, finished[2], "C", 3)
    mock.node.wait()
    world.until(lambda: len(mock.room.ready) == 2)
    setup = mock.node.status.setup
    older = replace(setup, rules=replace(setup.rules, revision=setup.rules.revision - 1))
    hands_out(world, mock, mock.room.seats, older, guest, third)
    assert all(not each.playing and lobby(each).question.changes.earlier_setup for each in (guest, third))


def test_a_plain_charter_without_its_passes_seats_nobody(world, finished):
    mock, guest = asks_again(world, finished[0], "A", 1), asks_again(world, finished[1], "B", 2)
    asks_again(world, finished[2], "C", 3)
    mock.node.wait()
    world.until(lambda: len(mock.room.ready) == 2)
    hands_out(world, mock, mock.room.seats, replace(mock.node.status.setup, passes=()), guest)
    assert not guest.playing and {player.name for player in lobby(guest).question.changes.replaced} == {"A", "C"}


def test_a_keeper_who_turns_an_awaited_seat_into_a_bot_of_that_name_is_asked_about(world, finished):
    mock, guest = asks_again(world, finished[0], "A", 1), asks_again(world, finished[1], "B", 2)
    world.until(lambda: len(mock.room.ready) == 2)
    first, own, _awaited, _bot = mock.room.seats
    setup = mock.node.status.setup
    hands_out(world, mock, [first, own, Seat("C", None, "buyer")], replace(setup, extras=setup.extras[:3]), guest)
    assert not guest.playing and lobby(guest).question.changes.gone == ("C",)


def test_a_watchers_charter_is_not_heeded_while_the_opener_is_missing():
    world, opener, guest = table_of("A", "B")
    watcher = world.add("W")
    world.visit(watcher, opener, wants_seat=False)
    says_ready(world, guest)
    seats, setup = opener.room.seats, opener.node.status.setup
    opener.crash()
    world.run(4)
    world.connect(watcher, guest)
    hands_out(world, watcher, [*seats, Seat("W", watcher.key, None)], setup, guest)
    assert not guest.playing and lobby(guest).names == ["A", "B"]


def test_a_fellows_matching_charter_is_not_heeded_once_the_opener_is_back():
    world, opener, guest, mock = table_of("A", "B", "C")
    says_ready(world, guest)
    lid_closes(world, guest)
    world.run(7)
    world.heal()
    world.run(3)
    if mock not in guest.cables:
        world.connect(mock, guest)
    hands_out(world, mock, opener.room.seats, opener.node.status.setup, guest)
    assert not guest.playing


@pytest.mark.parametrize("speaker", [1, 7])
def test_chat_from_a_speaker_that_a_guest_does_not_have_stops_no_lobby(speaker):
    world, opener, guest, mock = table_of("A", "B", "C")
    sends(world, mock, opener, NoteFrame(mock.node._notes.chat(speaker, "boo", 0).raw))
    says_ready(world, guest, mock)
    opener.node.start()
    all_sit(world, opener, guest)


def test_a_ready_that_is_sent_from_the_door_does_not_count_once_inside():
    world, opener = table_of("A", is_open=False)
    visitor = world.add("V")
    world.visit(visitor, opener)
    world.run(1)
    coming = replace(opener.room, seats=(*opener.room.seats, Seat("V", visitor.key, None)))
    sends(world, visitor, opener, Ready(opener.room.terms_id), Ready(coming.terms_id), Start())
    visitor.tamper = lambda *_: []
    opener.node.admit(visitor.key)
    world.run(2)
    assert not opener.playing and visitor.key not in opener.room.ready and not opener.room.is_starting


def test_a_charter_with_a_handicap_that_would_win_at_once_is_not_even_offered():
    world, mock, guest = table_of("A", "B")
    says_ready(world, guest)
    setup = Setup(rules("classic", ("target=3000",)), True).with_extras([Extras(cash=3000), Extras()])
    sends(world, mock, guest, Welcome(pack(Charter(mock.node.table_id, pack_setup(setup), mock.room.seats))))
    assert not guest.playing and not lobby(guest).question


# Honest mishaps at a rematch.


def test_the_players_of_a_changed_table_whose_opener_has_died_meet_when_one_starts_again(world, finished):
    opener, guest, third = all_at_a_changed_table(world, finished)
    says_ready(world, guest, third)
    opener.crash(quietly=True)
    world.run(10)
    guest.crash()
    guest = asks_again(world, finished[1], "B", 9)
    world.until(lambda: third.node.table_id == guest.node.table_id and lobby(third).question)
    says_ready(world, third)
    guest.node.start()
    world.until(lambda: any(each.table.table == guest.node.table_id for each in third.node.status.invitations))
    third.node.accept_invitation(guest.node.table_id)
    world.get_ready([third])
    all_sit(world, guest, third)


def test_a_changed_table_that_is_quit_sends_both_guests_to_one_table_and_asks_them(again, finished):
    world = again
    opener, guest, third = all_at_a_changed_table(world, finished)
    says_ready(world, guest, third)
    opener.node.quit()
    world.run(0.5)
    opener.crash()
    opener = asks_again(world, finished[0], "A", 9)
    world.run(15)
    assert not opener.playing and lobby(guest).question and lobby(third).question
    says_ready(world, guest, third)
    all_sit(world, opener, guest, third)


def test_a_keeper_who_follows_an_invitation_takes_no_guest_along(world, finished):
    keeper, guest = asks_again(world, finished[1], "B", 1), asks_again(world, finished[2], "C", 2)
    world.until(lambda: len(keeper.room.ready) == 2)
    opener = changed_table(world, finished[0])
    opener.node.change_handicap(0, 500)
    world.until(lambda: keeper.node.status.invitations)
    keeper.node.accept_invitation(opener.node.table_id)
    world.get_ready([keeper])
    opener.node.start()
    world.run(10)
    assert not opener.playing and lobby(guest).is_waiting_rematch and guest.node.status.invitations


def test_a_guest_who_drifts_from_a_changed_table_that_then_starts_gets_back_to_their_seat(world, finished):
    opener = changed_table(world, finished[0])
    guest = comes_from_the_end_screen(world, finished[1], "B", opener)
    third = asks_again(world, finished[2], "C", 1)
    opener.node.remove_guest(2)
    world.run(1)
    says_ready(world, guest)
    world.block([guest], [opener])
    opener.node.start()
    world.until(lambda: guest.node.table_id == third.node.table_id)
    world.run(5)
    world.heal()
    all_sit(world, opener, guest)
    assert not third.playing


def test_a_newcomer_is_asked_when_a_pass_holder_restarts_and_the_game_still_starts(again, finished):
    world = again
    opener, guest, third = all_at_a_changed_table(world, finished)
    newcomer = world.add("N")
    newcomer.boot(opener.node.table_id).join(["N"], opener.key, NOWHERE, None, wants_seat=True)
    world.until(lambda: opener.node.status.applicants)
    opener.node.admit(newcomer.key)
    world.run(1)
    says_ready(world, guest, third, newcomer)
    guest.crash()
    guest = comes_from_the_end_screen(world, finished[1], "B", opener)
    says_ready(world, guest)
    opener.node.start()
    world.run(2)
    assert not opener.playing and lobby(newcomer).question.changes.replaced
    says_ready(world, newcomer)
    all_sit(world, opener, guest, third, newcomer)


def test_fewer_seats_in_the_rules_are_refused_until_a_reserved_one_is_given_up(world, finished):
    opener = changed_table(world, finished[0])
    guest = comes_from_the_end_screen(world, finished[1], "B", opener)
    small = rules("classic", ("max-players=3",))
    with pytest.raises(Exception, match="3"):
        opener.node.change_rules(small)
    opener.node.remove_guest(2), opener.node.change_rules(small)
    world.run(1)
    says_ready(world, guest)
    opener.node.start()
    all_sit(world, opener, guest)


def test_no_and_then_remove_and_start_at_a_plain_rematch_start_nothing_until_ready(world, finished, tmp_path):
    keeper, guest = asks_again(world, finished[0], "A", 1), asks_again(world, finished[1], "B", 2)
    client = Client(guest, tmp_path)
    world.run(5)
    client.type("no", "remove C", "start")
    world.until(lambda: keeper.node.status.invitations)
    keeper.node.accept_invitation(guest.node.table_id)
    world.get_ready([keeper])
    world.run(3)
    assert not guest.playing and lobby(guest).question
    client.type("ready")
    all_sit(world, keeper, guest)


# Honest steps at random, with names that collide.


def takes_a_step(world, laptops):
    rng, opener = world.rng, laptops[0]
    laptop = rng.choice(laptops)
    node, shown = laptop.node, lobby(laptop)
    seat = rng.randrange(len(shown.seats))
    name = rng.choice(["A", "B", "C", "c", "C 2", "Robo", "Chip", "Kid"])
    party = list(shown.party)
    steps = [
        lambda: node.change_party([*party, name]),
        lambda: len(party) > 1 and node.change_party(party[: seat % len(party)] + party[seat % len(party) + 1 :]),
        node.ready,
        node.wait,
        world.heal,
    ]
    if laptop is opener:
        steps += [lambda: node.add_bot("buyer"), node.remove_bot, lambda: node.change_handicap(seat, 500)]
    else:
        steps.append(lambda: world.block([laptop], [opener]))
    with suppress(TableError):
        rng.choice(steps)()
    world.run(rng.choice([0, 0.05, 1, 4]))


def mishaps_end_in_a_game(finished, seed):
    world = RematchWorld(seed)
    world.referee.terms.sits_down = lambda *_: None  # It does not follow numbered names.
    opener, *_ = laptops = all_at_a_changed_table(world, finished)
    for _ in range(30):
        takes_a_step(world, laptops)
        assert len(lobby(opener).seats) <= MAX_SEATS
    world.heal()
    world.run(5)
    staying = [laptop for laptop in laptops if not laptop.told(notices.TurnedAway)]
    for laptop in set(laptops) - set(staying):
        laptop.crash()
    for _ in range(4):
        world.run(1)
        if not opener.playing:
            says_ready(world, *staying)
        if not opener.playing:
            for seat in reversed(lobby(opener).reserved_seats):
                opener.node.remove_guest(seat)
            fill_with_bots(opener, 2)
            opener.node.start()
    all_sit(world, *staying)


@pytest.mark.parametrize("seed", range(3))
def test_honest_mishaps_with_colliding_names_end_in_a_game(finished, seed):
    mishaps_end_in_a_game(finished, seed)
