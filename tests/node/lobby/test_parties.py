"""S1, the lobby and rematches: changes of party, full tables with reserved seats, and what outlasts a mishap."""

import random
from contextlib import suppress

import pytest
from msgspec.structs import replace

from p2pgame.errors import TableError
from p2pgame.names import is_same_party
from p2pgame.node import notices
from p2pgame.node.frames import JoinRequest, Ready, RejectReason, Start, TurnAway, Welcome
from p2pgame.record.setup import Extras, pack_setup
from p2pgame_protocol.charter import Charter, Seat
from p2pgame_protocol.wire import MAX_SEATS, pack
from tests.client.harness import Client, Screen, words
from tests.cluster.rematch import RematchWorld
from tests.cluster.world import NOWHERE, World, rules
from tests.node.lobby.computer import opens_a_lobby
from tests.node.lobby.tables import comes_from_the_end_screen, hands_out, lobby, opens_at, seated, shows
from tests.node.lobby.test_between_runs import handicaps, misses_the_start
from tests.node.lobby.test_ways_back import asks_again, changed_table, sends, table_of


def says_ready(world, *laptops):
    for laptop in laptops:
        if not laptop.playing and lobby(laptop).question:
            laptop.node.ready(lobby(laptop).question.number)
    world.run(1)


def all_sit(world, *laptops):
    world.until(lambda: all(map(seated, laptops)), 20)
    assert len({laptop.chain.game for laptop in laptops}) == 1


def unrefereed(*parties, **options):
    """The test asserts S1 itself."""
    world, *laptops = table_of(*parties, **options)
    world.referee.terms.sits_down = lambda *_: None
    return world, *laptops


def turned_away(laptop):
    return [notice.why for notice in laptop.told(notices.TurnedAway)[:1]]


def follows(world, terms, name, opener):
    """Says yes to an invitation, whatever comes of it."""
    laptop = world.play_again(terms, name)
    world.until(lambda: laptop.node.status.invitations)
    laptop.node.accept_invitation(opener.node.table_id)
    world.run(3)
    return laptop


def fill_with_bots(opener, seats=MAX_SEATS):
    while len(lobby(opener).seats) < seats:
        opener.node.add_bot("buyer")


@pytest.fixture(scope="module")
def family():
    """The terms of a game for at most four, in which B and K shared a keyboard."""
    world = World()
    table = world.seat(["A", "BK", "C"], "turn-limit=1", "max-players=4", autoplay="buyer", is_open=False)
    world.until(lambda: all(laptop.chain.is_over for laptop in table))
    return [laptop.node.rematch() for laptop in table]


# A change of party, and the handicaps that it may take with it.


@pytest.mark.parametrize("child", ["Ida", "Robo"], ids=["control", "the bot has the name of a child who has left"])
def test_adding_a_player_does_not_approve_a_bot_without_its_handicap(child):
    """All are honest. B has approved a bot with 500 extra. A takes that off as B adds Per."""
    world, opener, guest = unrefereed("A", ["B", child])
    guest.node.change_party(["B"])
    world.run(1)
    opener.node.add_bot("buyer"), opener.node.change_handicap(2, 500)
    world.run(1)
    says_ready(world, guest)
    guest.node.change_party(["B", "Per"])
    world.run(0.5)
    opener.node.change_handicap(3, 0), opener.node.start()
    world.run(2)
    assert not seated(guest), f"B approved Robo with 500, and signed for {handicaps(guest)}"


@pytest.mark.parametrize("ghost", ["Ida", "Robo"], ids=["control", "a room once gave B a seat with the bot's name"])
def test_a_mock_opener_cannot_shed_a_bots_handicap_through_the_guests_party(ghost):
    world, mock, guest = unrefereed("A", "B")
    room, setup = mock.room, mock.node.status.setup
    bot, child = Seat("Robo", None, "buyer"), Seat("Per", guest.key, None)
    shows(world, mock, guest, [*room.seats, Seat(ghost, guest.key, None)])
    with_handicap = pack_setup(setup.with_extras([Extras(), Extras(), Extras(cash=1000)]))
    sends(world, mock, guest, replace(room, seats=(*room.seats, bot), setup=with_handicap))
    says_ready(world, guest)
    guest.node.change_party(["B", "Per"])
    hands_out(world, mock, [*room.seats, child, bot], setup, guest)
    assert not seated(guest), f"B approved Robo with 1,000, and signed for {handicaps(guest)}"


def test_removing_a_child_does_not_approve_the_loss_of_anothers_handicap():
    world, mock, guest, _ = unrefereed("A", "BK", "C")
    mock.node.change_handicap(2, 500), mock.node.change_handicap(3, 500)
    world.run(1)
    says_ready(world, guest)
    seats, setup = mock.room.seats, mock.node.status.setup
    mock.tamper = lambda *_: []
    guest.node.change_party(["B"])
    hands_out(world, mock, [seats[0], seats[1], seats[3]], setup.with_extras([]), guest)
    assert not seated(guest)
    assert [player.name for player in lobby(guest).question.changes.handicaps] == ["C"]


def test_a_removed_childs_handicap_is_not_given_to_the_one_who_stays():
    world, mock, guest = unrefereed("A", "BK")
    mock.node.change_handicap(2, 500)
    world.run(1)
    says_ready(world, guest)
    seats, setup = mock.room.seats, mock.node.status.setup
    mock.tamper = lambda *_: []
    guest.node.change_party(["B"])
    hands_out(world, mock, seats[:2], setup.with_extras([Extras(), Extras(cash=500)]), guest)
    assert not seated(guest) and lobby(guest).question.changes.handicaps


def test_a_change_of_party_after_no_approves_nothing():
    world, mock, guest = unrefereed("A", "BK")
    says_ready(world, guest)
    guest.node.wait(), guest.node.change_party(["B"])
    world.run(1)
    hands_out(world, mock, mock.room.seats, mock.node.status.setup, guest)
    assert not seated(guest) and guest.approvals[world.table_id] is None


def test_a_charter_with_half_of_two_parties_is_put_to_the_guest():
    world, mock, guest = unrefereed("A", "BK")
    says_ready(world, guest)
    seats = mock.room.seats
    mock.tamper = lambda *_: []
    guest.node.change_party(["B", "L"])
    hands_out(world, mock, [*seats, Seat("L", guest.key, None)], mock.node.status.setup, guest)
    assert not seated(guest) and lobby(guest).question.changes.come == ("K",)


def test_a_child_whose_seat_goes_to_the_openers_key_as_they_are_removed_is_put_to_the_guest():
    world, mock, guest = unrefereed("A", "BK")
    says_ready(world, guest)
    seats = mock.room.seats
    mock.tamper = lambda *_: []
    guest.node.change_party(["B"])
    hands_out(world, mock, [*seats[:2], replace(seats[2], key=mock.key)], mock.node.status.setup, guest)
    assert not seated(guest) and lobby(guest).question.changes.replaced


# "A pass gives its reserved seats", at a changed table that is full.


@pytest.mark.parametrize("is_full", [False, True], ids=["control", "a bot has the child's place"])
def test_a_pass_gives_its_reserved_seat_when_the_child_has_been_left_out(again, family, is_full):
    """All are honest. K has gone to bed, so A removes that seat. The table still waits for B."""
    opener = changed_table(again, family[0])
    opener.node.remove_guest(2)
    fill_with_bots(opener, 3 + is_full)
    assert "B" in lobby(opener).awaited
    guest = follows(again, family[1], "B", opener)
    assert opener.room.has_seat(guest.key), f"A waits for {lobby(opener).awaited}, and B is told {turned_away(guest)}"


@pytest.mark.parametrize("is_child_first", [False, True], ids=["control", "the child comes first"])
def test_a_pass_gives_its_reserved_seat_when_the_child_has_come_from_another_computer(again, family, is_child_first):
    """All are honest. Four people play a game for four again, and K now has a laptop."""
    world, opener = again, changed_table(again, family[0])

    def child_comes():
        child = world.add("K")
        child.boot(opener.node.table_id).join(["K"], opener.key, NOWHERE, None, wants_seat=True)
        world.until(lambda: opener.node.status.applicants, 5)
        opener.node.admit(child.key)

    if is_child_first:
        child_comes()
    guest = follows(world, family[1], "B", opener)
    assert opener.room.has_seat(guest.key), f"A waits for {lobby(opener).awaited}, and B is told {turned_away(guest)}"
    if not is_child_first:
        guest.node.change_party(["B"])
        world.run(1)
        child_comes()
    assert sorted(lobby(opener).names) == ["A", "B", "C", "K"]


@pytest.mark.parametrize("is_full", [False, True], ids=["control", "a bot has the child's place"])
def test_a_guest_who_has_removed_a_child_gets_back_in_after_a_restart(again, family, is_full):
    """All are honest. B removes K, as docs/table.md says. Then B's window is closed, and B follows A again."""
    world, opener = again, changed_table(again, family[0])
    guest = follows(world, family[1], "B", opener)
    guest.node.change_party(["B"])
    world.run(1)
    fill_with_bots(opener, 3 + is_full)
    guest.crash()
    world.run(1)
    guest = follows(world, family[1], "B", opener)
    assert opener.room.has_seat(guest.key), f"A waits for {lobby(opener).awaited}, and B is told {turned_away(guest)}"


@pytest.mark.parametrize("second", ["D", "C"], ids=["control", "two of the awaited player's name"])
def test_a_party_that_a_full_table_ignores_is_not_asked_for_after_a_broken_link(again, finished, second):
    """Rule 6: "If a `room` leaves no space for the party that it last asked for, it asks again for the one shown"."""
    world, opener = again, changed_table(again, finished[0])
    guest = comes_from_the_end_screen(world, finished[1], "B", opener)
    fill_with_bots(opener)
    world.run(1)
    with suppress(TableError):
        guest.node.change_party(["B", "C", second])
    world.run(1)
    opener.node.change_time_limit(600)
    world.run(1)
    world.sever(guest, opener, 0)
    world.run(3)
    assert opener.room.has_seat(guest.key), f"B asks for {lobby(guest).requested}, and is told {turned_away(guest)}"


def test_a_whole_family_gets_its_seats_at_a_full_changed_table_after_every_link_broke(again, family):
    world, opener = again, changed_table(again, family[0])
    opener.node.change_handicap(2, 500)
    guests = [follows(world, family[1], "B", opener), follows(world, family[2], "C", opener)]
    says_ready(world, *guests)
    for guest in guests:
        world.sever(guest, opener, 0)
    world.run(1.5)
    opener.node.start()
    all_sit(world, opener, *guests)
    assert handicaps(opener) == {"K": 500}


def test_a_pass_holder_whose_seat_was_given_up_at_a_full_table_pushes_nobody_out(again, family):
    world, opener = again, changed_table(again, family[0])
    opener.node.remove_guest(3), opener.node.add_bot("buyer")
    late = follows(world, family[2], "C", opener)
    assert turned_away(late) == [RejectReason.FULL] and lobby(opener).names == ["A", "B", "K", "Robo"]


# What a question says.


def other_rules(kind):
    classic, other = rules("classic"), rules("millionaer")
    deck, *decks = classic.decks
    dearer = replace(classic.squares[1], price=classic.squares[1].price + 10)
    return {
        "another board": replace(other, base=classic.base, title=classic.title, name=classic.name),
        "one card fewer": replace(classic, decks=(replace(deck, cards=deck.cards[1:]), *decks)),
        "a dearer street": replace(classic, squares=(classic.squares[0], dearer, *classic.squares[2:])),
    }[kind]


@pytest.mark.parametrize("is_undone", [False, True], ids=["from the usual rules", "back to them"])
@pytest.mark.parametrize("kind", ["another board", "one card fewer", "a dearer street"])
def test_other_rules_under_the_same_title_are_put_into_words(tmp_path, kind, is_undone):
    world, opener, guest = unrefereed("A", "B")
    before, after = (other_rules(kind), rules("classic"))[:: 1 if is_undone else -1]
    client = Client(guest, tmp_path)
    screen = Screen(client)
    opener.node.change_rules(before)
    world.run(1)
    says_ready(world, guest)
    opener.node.change_rules(after), opener.node.start()
    client.settle()
    assert not seated(guest) and client.session.front.lines and "Something has changed" in words(screen)


def test_ready_that_was_begun_for_a_room_does_not_take_a_charter_with_a_second_seat(tmp_path):
    world, mock, guest = unrefereed("A", "B")
    client = Client(guest, tmp_path)
    client.session.note_typing(True)
    hands_out(world, mock, [*mock.room.seats, Seat("X", guest.key, None)], mock.node.status.setup, guest)
    world.run(4)
    client.type("ready")
    assert not seated(guest) and client.refusals


def test_no_that_was_begun_before_the_charter_was_put_holds_for_the_approved_one(tmp_path):
    world, mock, guest = unrefereed("A", "B")
    client, setup = Client(guest, tmp_path), mock.node.status.setup
    client.type("ready")
    client.session.note_typing(True)
    hands_out(world, mock, mock.room.seats, replace(setup, time_limit=60), guest)
    client.type("no")
    hands_out(world, mock, mock.room.seats, setup, guest)
    assert not seated(guest) and lobby(guest).question.is_first


# Mishaps in an ordinary lobby.


def test_a_fellows_charter_that_comes_just_after_the_opener_is_back_does_not_keep_the_guest_out():
    world, opener, guest, mock = unrefereed("A", "B", "C")
    says_ready(world, guest, mock)
    seats, setup = opener.room.seats, replace(opener.node.status.setup, time_limit=60)
    world.block([guest], [opener])
    world.until(lambda: guest.node.status.opener_is_missing and mock in guest.cables)
    world.heal()
    world.connect(guest, opener)
    guest.node.received(opener.key, [pack(opener.room)])
    guest.node.received(mock.key, [pack(Welcome(pack(Charter(world.table_id, pack_setup(setup), seats))))])
    world.run(2)
    opener.node.start()
    all_sit(world, opener, guest)
    assert not guest.genesis.setup.time_limit


def test_a_guest_who_sleeps_through_a_change_and_the_start_is_not_seated():
    world, opener, guest, third = table_of("A", "B", "C")
    says_ready(world, guest, third)
    world.block([guest], [opener, third])
    opener.node.change_handicap(0, 500), opener.node.start()
    world.run(0.5)
    says_ready(world, third)
    world.run(5)
    assert not opener.playing and not lobby(opener).is_starting
    world.heal()
    world.run(3)
    assert lobby(guest).question.changes.handicaps
    says_ready(world, guest)
    opener.node.start()
    all_sit(world, opener, guest, third)


def test_a_watcher_with_a_players_name_changes_no_terms():
    world, opener, guest = table_of("A", "B")
    says_ready(world, guest)
    watcher = world.add("W")
    world.visit(watcher, opener, wants_seat=False, names=["B"])
    world.run(1)
    opener.node.start()
    all_sit(world, opener, guest)
    assert opener.history.names == ["A", "B"] and not seated(watcher)


def test_a_ready_and_a_start_that_are_sent_with_a_new_name_do_not_answer_for_the_opener():
    world, opener, guest, mock = table_of("A", "B", "C")
    guest.crash()
    world.run(1)
    sends(world, mock, opener, JoinRequest(("b",), True))
    sends(world, mock, opener, Ready(opener.room.terms_id), Start())
    opener.node.choose_look(0, 3, 3), opener.node.add_bot("buyer"), opener.node.remove_bot(), opener.node.start()
    world.run(1)
    assert not opener.playing and lobby(opener).question.changes.replaced


def test_a_start_at_table_does_not_start_on_a_name_that_another_key_had():
    world, opener, guest = table_of("A", "B", start_at=2)
    guest.crash()
    world.run(1)
    stranger = world.add("Z")
    world.visit(stranger, opener, names=["B"])
    world.get_ready([stranger])
    world.run(1)
    assert not opener.playing
    says_ready(world, opener)
    all_sit(world, opener, stranger)


# Rematches.


def test_a_keeper_cannot_move_a_child_to_its_own_pass(again, family):
    world = again
    mock, guest = opens_at(world, family[0], "A", 1), opens_at(world, family[2], "C", 2)
    mock.node.wait()
    opens_at(world, family[1], "B", 3)
    world.run(5)
    seats = [replace(seat, key=mock.key) if seat.name == "K" else seat for seat in mock.room.seats]
    hands_out(world, mock, seats, mock.node.status.setup, guest)
    assert not seated(guest) and [each.name for each in lobby(guest).question.changes.replaced] == ["K"]


def test_a_keeper_that_closes_after_its_changes_were_approved_leaves_a_question(again, finished):
    world = again
    mock, guest = opens_at(world, finished[0], "A", 1), opens_at(world, finished[1], "B", 2)
    world.run(4)
    mock.tamper = lambda *_: []
    sends(world, mock, guest, replace(mock.room, setup=pack_setup(replace(mock.node.status.setup, time_limit=60))))
    says_ready(world, guest)
    sends(world, mock, guest, TurnAway(RejectReason.CLOSED))
    mock.crash()
    table = [opens_at(world, finished[0], "A", 3), guest, opens_at(world, finished[2], "C", 4)]
    world.run(8)
    assert not any(map(seated, table))
    says_ready(world, guest)
    all_sit(world, *table)


def test_play_without_a_family_leaves_out_the_whole_keyboard_and_nobody_else(world, family, tmp_path):
    keeper, guest = asks_again(world, family[0], "A", 1), asks_again(world, family[2], "C", 2)
    client = Client(guest, tmp_path)
    world.run(4)
    client.type("start")
    world.until(lambda: keeper.node.status.invitations)
    keeper.node.accept_invitation(guest.node.table_id)
    world.run(2)
    assert lobby(keeper).question.changes.gone == ("B", "K")
    says_ready(world, keeper)
    all_sit(world, keeper, guest)
    assert guest.history.names == ["A", "C"]


def test_a_refused_bot_at_a_full_waiting_rematch_leaves_play_again_standing(world, family):
    table = [asks_again(world, family[0], "A", 1), asks_again(world, family[1], "B", 2)]
    world.run(4)
    for laptop in table:
        with pytest.raises(TableError):
            laptop.node.add_bot("buyer")
    all_sit(world, *table, asks_again(world, family[2], "C", 3))


def test_no_at_a_rematch_holds_through_three_keepers(world, family):
    guest = asks_again(world, family[1], "B", 9)
    guest.node.wait()
    third = asks_again(world, family[2], "C", 8)
    for number in 7, 6, 5:
        keeper = asks_again(world, family[0], "A", number)
        world.run(7)
        assert keeper.room.has_seat(guest.key) and not keeper.playing
        keeper.crash(quietly=number == 6)
    keeper = asks_again(world, family[0], "A", 1)
    world.run(8)
    says_ready(world, guest)
    all_sit(world, keeper, guest, third)


@pytest.mark.parametrize("seed", range(3))
def test_parties_that_change_at_a_changed_table_end_in_a_game(family, seed):
    """All are honest, and there is room. Names collide, links break, and everyone answers what they are asked."""
    world, rng = RematchWorld(seed), random.Random(seed)
    world.referee.terms.sits_down = lambda *_: None
    opener = changed_table(world, family[0])
    opener.node.change_rules(rules("classic"))
    table = [opener, follows(world, family[1], "B", opener), follows(world, family[2], "C", opener)]
    for _ in range(12):
        laptop = rng.choice(table)
        with suppress(TableError):
            if rng.random() < 0.6:
                laptop.node.change_party([laptop.name, *rng.sample(["K", "k", "Robo", "C"], rng.randrange(2))])
            elif laptop is opener:
                opener.node.change_handicap(rng.randrange(len(lobby(opener).seats)), rng.choice([0, 500]))
            elif opener in laptop.cables:
                world.sever(laptop, opener, 0)
        world.run(rng.choice([0, 0.02, 1]))
    world.run(3)
    assert all(is_same_party(lobby(laptop).party, lobby(laptop).own_names) for laptop in table)
    for seat in reversed(lobby(opener).reserved_seats):
        opener.node.remove_guest(seat)
    world.run(1)
    says_ready(world, *table)
    opener.node.start()
    all_sit(world, *table)


# From one run of the program to the next.


def test_a_stored_approval_keeps_a_bots_handicap(computer):
    world, opener = computer.world, opens_a_lobby(computer.world)
    opener.node.add_bot("buyer"), opener.node.change_handicap(1, 500)
    computer.types("join", opener).node.ready()
    computer.stops()
    world.run(1)
    opener.node.change_handicap(1, 0)
    guest = computer.types("resume", opener)
    opener.node.start()
    world.run(2)
    assert not seated(guest) and lobby(guest).question.changes.bots


def test_a_child_who_was_added_after_ready_is_seated_after_a_missed_start(computer):
    world, opener = computer.world, opens_a_lobby(computer.world)
    guest = computer.types("join", opener)
    guest.node.ready(), guest.node.change_party(["B", "K"])
    misses_the_start(computer, opener)
    guest = computer.types("resume", opener)
    all_sit(world, opener, guest)
    assert len(guest.status.own_seats) == 2


def test_quit_after_resume_takes_the_stored_approval_back(computer):
    world, opener = computer.world, opens_a_lobby(computer.world)
    computer.types("join", opener).node.ready()
    computer.stops()
    computer.types("resume", opener)
    computer.stops(quits=True, quietly=True)
    opener.node.start()
    world.run(5)
    guest = computer.types("join", opener)
    assert opener.playing and not seated(guest) and lobby(guest).question.is_first


def test_asking_for_a_rematch_takes_back_an_ordinary_lobbys_approval(computer, last_game):
    opener = opens_a_lobby(computer.world, "D")
    computer.types("join", opener)
    misses_the_start(computer, opener)
    computer.types("rematch")
    computer.stops(quits=True)
    guest = computer.types("join", opener)
    assert not seated(guest) and lobby(guest).question.is_first
