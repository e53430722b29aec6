"""S1, the lobby and rematches: earlier keys, seats that are taken by name, waiting starts, and changed minds."""

from copy import copy

import pytest
from msgspec.structs import replace

from p2pgame.cli.arguments import parse_arguments
from p2pgame.errors import TableError
from p2pgame.node import Sighting
from p2pgame.node.frames import JoinRequest, LookChosen, Ready, RejectReason, Start, TurnAway, Welcome
from p2pgame.record.setup import Extras, Setup, pack_setup
from p2pgame_protocol.charter import Charter, Seat
from p2pgame_protocol.wire import pack
from tests.client.harness import Client
from tests.cluster.rematch import RematchWorld
from tests.cluster.world import NOWHERE, World, rules
from tests.node.lobby.tables import comes_from_the_end_screen, hands_out, lobby, opens_at, seated, shows
from tests.node.lobby.test_ways_back import asks_again, changed_table, misses_the_rematchs_start, sends, table_of


def plays(people, **options):
    world = World()
    table = world.seat(people, "turn-limit=1", autoplay="buyer", **options)
    world.until(lambda: all(laptop.chain.is_over for laptop in table))
    return [laptop.node.rematch() for laptop in table]


@pytest.fixture(scope="module")
def played():
    return plays("ABC", is_open=False)


@pytest.fixture(scope="module")
def played_with_a_child():
    return plays(["A", "BK", "C"], is_open=False)


@pytest.fixture
def finished(played):
    return list(map(copy, played))


@pytest.fixture
def family(played_with_a_child):
    return list(map(copy, played_with_a_child))


def cash_of(laptop):
    return {name: laptop.genesis.setup.extras_of(seat).cash for seat, name in enumerate(laptop.history.names)}


def all_sit(world, *laptops, seconds=20):
    world.until(lambda: all(map(seated, laptops)), seconds)
    assert len({laptop.chain.game for laptop in laptops}) == 1


def says_ready(world, *laptops):
    for laptop in laptops:
        if not laptop.playing and lobby(laptop).question:
            laptop.node.ready(lobby(laptop).question.number)
    world.run(0.5)


def link_breaks(world, one, other):
    world.sever(one, other, 0)
    world.run(2)


def knocks(world, opener, names):
    visitor = world.add("N")
    visitor.boot(opener.node.table_id).join(names, opener.key, NOWHERE, None, wants_seat=True)
    world.run(2)
    return visitor


# A key from before a restart.


def comes_twice(world, terms, opener):
    """The player comes to a changed table, their window closes, and they come again with a new key."""
    earlier = comes_from_the_end_screen(world, terms, "B", opener)
    old_pass = earlier.stage.request.rematch_pass
    earlier.crash()
    guest = comes_from_the_end_screen(world, terms, "B", opener)
    says_ready(world, guest)
    return guest, earlier.key, old_pass


@pytest.mark.parametrize("has_pass", [False, True], ids=["control", "with its pass"])
def test_a_handicap_is_not_left_with_the_players_own_earlier_key(again, finished, has_pass):
    """B approves "B, with 500 extra". The charter gives that seat to B's dead key, and B a seat "B 2" with none."""
    opener = changed_table(again, finished[0])
    opener.node.remove_guest(2)
    opener.node.change_handicap(1, 500)
    guest, dead_key, old_pass = comes_twice(again, finished[1], opener)
    setup = opener.node.status.setup
    seats = [Seat("A", opener.key, None), Seat("B", dead_key, None), Seat("B 2", guest.key, None)]
    hands_out(again, opener, seats, replace(setup, passes=setup.passes + (old_pass,) * has_pass), guest)
    assert not seated(guest), f"B signed for {guest.history.names[guest.seat]} in {cash_of(guest)}"


def test_an_earlier_key_does_not_get_a_childs_seat(world, family):
    opener = changed_table(world, family[0])
    opener.node.remove_guest(3)
    guest, dead_key, old_pass = comes_twice(world, family[1], opener)
    setup = opener.node.status.setup
    seats = [Seat("A", opener.key, None), Seat("B", guest.key, None), Seat("K", dead_key, None)]
    hands_out(world, opener, seats, replace(setup, passes=(*setup.passes, old_pass)), guest)
    assert not seated(guest) and lobby(guest).question.changes.gone == ("K",)


def test_a_guest_who_restarts_without_a_child_costs_no_handicap_unasked(world, finished):
    opener = changed_table(world, finished[0])
    opener.node.remove_guest(2)
    earlier = comes_from_the_end_screen(world, finished[1], "B", opener)
    earlier.node.change_party(["B", "K"])
    world.run(1)
    opener.node.change_handicap(2, 500)
    opener.node.start()
    earlier.crash(quietly=True)
    guest = comes_from_the_end_screen(world, finished[1], "B", opener)
    says_ready(world, guest)
    assert not opener.playing and lobby(opener).question.changes.handicaps


# A `start` that waits, and seats that are taken by name.


def waits_for_c(world, finished):
    """A has said `start` at an open table with changes. B is ready, and C is on the way."""
    for terms in finished:
        terms.setup = replace(terms.setup, is_open=True)
    opener = changed_table(world, finished[0])
    guest = comes_from_the_end_screen(world, finished[1], "B", opener)
    says_ready(world, guest)
    opener.node.start()
    world.run(1)
    assert lobby(opener).is_starting and lobby(opener).awaited == ("C",)
    return opener, guest


def test_a_start_lapses_when_a_stranger_takes_an_awaited_name(world, finished):
    """Rule 4: a `start` lapses when the terms change, and the key behind a name is a term."""
    opener, _ = waits_for_c(world, finished)
    knocks(world, opener, ["C"])
    assert lobby(opener).question.changes.replaced
    assert not lobby(opener).is_starting


def test_sending_a_namesake_away_does_not_start_the_game_without_the_awaited_player(world, finished):
    opener, _ = waits_for_c(world, finished)
    knocks(world, opener, ["C"])
    opener.node.remove_guest(2)
    world.run(1)
    assert not opener.playing, f"the game began with {opener.history.names}"


def test_a_start_lapses_when_a_name_that_had_left_comes_back_with_another_key():
    world, opener, guest, first = table_of("A", "B", ["Ola"])
    first.crash()
    world.run(1)
    opener.node.start()
    knocks(world, opener, ["Ola"])
    assert lobby(opener).question.changes.replaced and lobby(guest).question
    assert not lobby(opener).is_starting


def test_an_awaited_seat_and_its_handicap_come_back_when_a_namesake_leaves(world, finished):
    opener, guest = waits_for_c(world, finished)
    opener.node.change_handicap(2, 500)
    knocks(world, opener, ["c"]).crash()
    world.run(1)
    third = comes_from_the_end_screen(world, finished[2], "C", opener)
    says_ready(world, guest, third)
    opener.node.start()
    all_sit(world, opener, guest, third)
    assert cash_of(third) == {"A": 0, "B": 0, "C": 500}


def test_a_guests_start_gives_up_no_reserved_seat(world, finished):
    opener = asks_again(world, finished[0], "A", 1)
    opener.node.change_time_limit(600)
    guest = comes_from_the_end_screen(world, finished[1], "B", opener)
    says_ready(world, guest)
    guest.node.start()
    world.run(3)
    assert not opener.playing and lobby(opener).awaited == ("C",)


def test_a_seat_that_a_guest_held_for_a_friend_is_the_friends_after_the_guests_lid_closes(world, finished):
    opener = changed_table(world, finished[0])
    guest = comes_from_the_end_screen(world, finished[1], "B", opener)
    guest.node.change_party(["B", "C"])
    world.run(1)
    world.block([guest], [opener])
    world.run(5)
    third = comes_from_the_end_screen(world, finished[2], "C", opener)
    assert lobby(third).own_names == ("C",) and lobby(opener).awaited == ("B",)
    world.heal()
    world.run(3)
    assert all(lobby(each).question.changes.replaced for each in (opener, third))  # B has brought its "C" back.
    says_ready(world, opener, guest, third)
    opener.node.start()
    all_sit(world, opener, guest, third)


def test_a_start_that_a_removed_guest_sends_does_nothing():
    world, opener, guest, mock = table_of("A", "B", "C")
    says_ready(world, guest)
    world.carry(mock, opener, pack(Start()))
    opener.node.remove_guest(2)
    world.run(2)
    assert not opener.playing


# Changed minds.


@pytest.mark.parametrize("hesitates", [False, True], ids=["control", "wait and ready"])
def test_wait_and_ready_at_ones_own_table_leave_the_way_back_open(world, finished, hesitates):
    """All are honest. The plain rematch has begun with B's seat, and B's last word is to play it."""
    opener, guest, _ = misses_the_rematchs_start(world, finished)
    if hesitates:
        guest.node.wait()
        says_ready(world, guest)
    world.heal()
    world.run(40)
    assert seated(guest) or lobby(guest).question, f"B waits for {lobby(guest).awaited}, who play with B's seat"
    assert opener.playing


def test_wait_with_the_keeper_out_of_reach_holds_when_a_fellow_brings_the_charter(world, finished):
    opener, guest = asks_again(world, finished[0], "A", 1), asks_again(world, finished[1], "B", 2)
    opener.node.wait()
    third = asks_again(world, finished[2], "C", 3)
    world.run(5)
    world.block([guest], [opener])
    guest.node.wait(), opener.node.ready()
    world.run(12)
    assert seated(third) and not guest.playing
    says_ready(world, guest)
    all_sit(world, opener, guest, third)


def test_play_without_someone_and_never_mind_lets_them_in(world, finished):
    opener, guest = asks_again(world, finished[0], "A", 1), asks_again(world, finished[1], "B", 2)
    world.run(4)
    opener.node.start(), opener.node.wait()
    third = asks_again(world, finished[2], "C", 3)
    for each in guest, third:
        world.until(lambda each=each: each.node.status.invitations)
        each.node.accept_invitation(opener.node.table_id)
        world.get_ready([each])
    world.run(1)
    assert not opener.playing
    says_ready(world, opener)
    opener.node.start()
    all_sit(world, opener, guest, third)


def test_an_opener_who_follows_an_invitation_leaves_no_approval_for_it(world, finished):
    first, second = changed_table(world, finished[0]), world.play_again(finished[2], "C", is_revised=True)
    guest = comes_from_the_end_screen(world, finished[1], "B", first)
    says_ready(world, guest)
    second.node.change_time_limit(60)
    second.node.start()
    world.run(3)
    first.node.accept_invitation(second.node.table_id)
    world.run(3)
    guest.node.accept_invitation(second.node.table_id)
    world.run(3)
    assert not second.playing and lobby(first).question and lobby(guest).question
    says_ready(world, first, guest)
    all_sit(world, first, second, guest)


def test_a_second_yes_to_the_table_that_one_is_at_changes_nothing(world, finished):
    opener = changed_table(world, finished[0])
    guest = comes_from_the_end_screen(world, finished[1], "B", opener)
    says_ready(world, guest)
    world.run(3)
    with pytest.raises(TableError):
        guest.node.accept_invitation(opener.node.table_id)
    opener.node.remove_guest(2), opener.node.start()
    all_sit(world, opener, guest)


def test_an_answer_from_before_a_detour_does_not_count_at_the_same_table(world, finished):
    opener = changed_table(world, finished[0])
    guest = comes_from_the_end_screen(world, finished[1], "B", opener)
    number = lobby(guest).question.number
    world.block([guest], [opener])
    third = asks_again(world, finished[2], "C", 1)
    world.until(lambda: lobby(guest).is_waiting_rematch and guest.node.table_id == third.node.table_id)
    world.heal()
    world.until(lambda: guest.node.status.invitations)
    guest.node.accept_invitation(opener.node.table_id)
    world.until(lambda: lobby(guest) and lobby(guest).question)
    with pytest.raises(TableError):
        guest.node.ready(number)


def test_a_ready_said_with_the_link_down_does_not_cover_a_change_made_meanwhile():
    world, opener, guest = table_of("A", "B", start_at=2)
    world.block([guest], [opener])
    world.run(7)
    says_ready(world, guest)
    opener.node.change_stand_in_after(5)
    world.heal()
    world.run(3)
    assert not opener.playing and lobby(guest).question.changes.earlier_setup


def test_a_change_of_name_with_the_link_down_does_not_shed_a_handicap_unasked():
    world, opener, guest, other = table_of("A", "B", "C")
    opener.node.change_handicap(1, 500)
    world.run(1)
    says_ready(world, guest, other)
    world.block([guest], [opener])
    guest.node.change_party(["Z"])
    world.run(5)
    world.heal()
    world.run(3)
    other.node.start()
    world.run(2)
    assert not opener.playing and lobby(opener).question and lobby(other).question


def test_a_child_added_as_the_game_starts_takes_no_bots_seat():
    world, opener, guest = table_of("A", "B")
    opener.node.add_bot("buyer")
    world.run(1)
    says_ready(world, guest)
    guest.node.change_party(["B", "K"]), opener.node.start()
    world.run(10)
    assert guest.status.own_seats == (1,) and not opener.node.status.applicants


# Mock nodes.


@pytest.mark.parametrize("change", ["level", "order", "cash"])
def test_a_charter_that_changes_only_the_bots_is_put_to_the_guest(change):
    world, opener, guest = table_of("A", "B")
    opener.node.add_bot("buyer"), opener.node.add_bot("random")
    world.run(1)
    says_ready(world, guest)
    seats, setup = list(opener.room.seats), opener.node.status.setup
    if change == "level":
        seats[3] = replace(seats[3], bot="buyer")
    elif change == "order":
        seats[2:] = seats[:1:-1]
    else:
        setup = setup.with_extras([Extras()] * 3 + [Extras(cash=1)])
    hands_out(world, opener, seats, setup, guest)
    assert not guest.playing and lobby(guest).question.changes.bots


def test_a_numbered_name_does_not_lose_the_guests_own_handicap():
    world, opener, guest = table_of("A", "B")
    opener.node.change_handicap(1, 500)
    world.run(1)
    says_ready(world, guest)
    hands_out(world, opener, [opener.room.seats[0], Seat("B 2", guest.key, None)], Setup(rules("classic"), True), guest)
    assert not guest.playing and lobby(guest).question.changes.handicaps


def test_a_seat_with_a_key_and_a_bot_hides_no_change_of_key():
    world, opener, guest, _ = table_of("A", "B", "C")
    says_ready(world, guest)
    first, own, _third = opener.room.seats
    shows(world, opener, guest, [first, own, Seat("C", opener.key, "buyer")])
    hands_out(world, opener, [first, own, Seat("C", opener.key, None)], opener.node.status.setup, guest)
    assert not guest.playing and lobby(guest).question.changes.replaced


def test_a_turn_away_and_a_changed_charter_in_one_read_seat_nobody(world, finished):
    keeper, guest = opens_at(world, finished[0], "A", 1), asks_again(world, finished[1], "B", 2)
    world.run(4)
    setup = replace(keeper.node.status.setup, time_limit=1)
    raw = pack(Charter(keeper.node.table_id, pack_setup(setup), keeper.room.seats[:2]))
    guest.node.received(keeper.key, [pack(TurnAway(RejectReason.CLOSED)), pack(Welcome(raw))])
    assert not guest.playing and lobby(guest).is_opener


def test_an_opener_cannot_take_a_guests_pass_to_its_own_key(world, finished):
    """C's pass names C's new key, so it does not make the keeper's key count as C."""
    keeper, guest = opens_at(world, finished[0], "A", 1), asks_again(world, finished[1], "B", 2)
    keeper.node.wait()
    asks_again(world, finished[2], "C", 3)
    world.run(5)
    seats = [*keeper.room.seats[:2], Seat("C", keeper.key, None)]
    hands_out(world, keeper, seats, keeper.node.status.setup, guest)
    assert not guest.playing and lobby(guest).question.changes.replaced


def test_an_opener_is_not_stopped_by_frames_that_only_an_opener_sends():
    world, opener, guest, mock = table_of("A", "B", "C")
    charter = pack(Charter(world.table_id, opener.room.setup, opener.room.seats))
    frames = opener.room, Welcome(charter), TurnAway(RejectReason.CLOSED), LookChosen(8, 32, 32), Ready(bytes(32))
    sends(world, mock, opener, *frames)
    assert not opener.playing and lobby(opener).unready_seats == (1, 2)
    says_ready(world, guest)
    opener.node.remove_guest(2), opener.node.start()
    all_sit(world, opener, guest)


def test_a_pass_shown_at_an_ordinary_table_gives_no_seat(world, finished):
    opener, mock = world.add("A"), world.add("B")
    opener.boot().open(["A"], Setup(rules("classic")))
    mock.returns_to(opener.key, ["B"], rematch=finished[1])
    world.run(2)
    assert lobby(opener).names == ["A"]


def test_a_guest_cannot_turn_a_seat_into_a_watchers_place_and_stay_ready():
    world, opener, mock = table_of("A", "B")
    says_ready(world, mock)
    sends(world, mock, opener, JoinRequest(("B",), False))
    assert lobby(opener).names == ["A", "B"] and not lobby(opener).spectators


@pytest.mark.parametrize(
    "name", ["\u200d", "7", "1 2 3", "\u1100\u200b\u1161", "e" + "\u0301" * 9, "x" * 20 + " 12", "\ufdfa" * 24, "Robo"]
)
def test_an_odd_name_at_two_keyboards_survives_a_broken_link_and_starts(name):
    world, opener, first, second = table_of("A", [name, name], [name])
    opener.node.add_bot("buyer")
    link_breaks(world, first, opener)
    for _ in range(2):
        says_ready(world, opener, first, second)
    opener.node.start()
    all_sit(world, opener, first, second, seconds=3)


# Nobody is trapped.


@pytest.mark.parametrize("seed", range(4))
def test_a_rematch_with_a_shared_keyboard_meets_through_broken_links_and_second_thoughts(family, seed):
    world = RematchWorld(seed)
    rng, world.delay = world.rng, 0.1
    table = [world.play_again(terms, name) for terms, name in zip(family, "ABC", strict=True)]
    table[0].node.wait()
    for _ in range(12):
        one, other = rng.sample(table, 2)
        world.block([one], [other]) if rng.random() < 0.6 else world.heal()
        world.run(rng.expovariate(0.5))
    world.heal()
    world.run(15)
    says_ready(world, table[0])
    all_sit(world, *table)


def test_the_screens_alone_lead_two_players_to_a_game_without_the_third(world, finished, tmp_path):
    first, second = asks_again(world, finished[0], "A", 1), asks_again(world, finished[1], "B", 2)
    one, other = Client(first, tmp_path / "A"), Client(second, tmp_path / "B")
    second.set_options(auto_claim=True)
    world.run(4)
    other.type("start")
    world.run(4)
    one.type("yes")
    world.run(3)
    assert not first.playing
    one.type("ready")
    all_sit(world, first, second)


def test_a_rematch_whose_players_all_lose_the_keeper_meets_when_it_restarts(world, finished):
    keeper, *guests = [asks_again(world, finished[seat], "ABC"[seat], seat + 1) for seat in range(3)]
    keeper.node.wait()
    world.run(5)
    keeper.crash(quietly=True)
    world.run(40)
    all_sit(world, asks_again(world, finished[0], "A", 9), *guests)


def test_a_watcher_who_follows_a_changed_rematch_into_its_game_has_no_seat(world, finished):
    opener = changed_table(world, finished[0])
    guest = comes_from_the_end_screen(world, finished[1], "B", opener)
    watcher = world.add("C")
    watcher.boot(opener.node.table_id).join(["C"], opener.key, NOWHERE, None, wants_seat=False)
    world.until(lambda: opener.node.status.applicants)
    opener.node.admit(watcher.key)
    assert lobby(opener).awaited == ("C",)
    says_ready(world, guest)
    opener.node.remove_guest(2), opener.node.start()
    all_sit(world, opener, guest)
    world.run(3)
    assert watcher.playing and not seated(watcher)


def test_a_guest_is_not_asked_at_the_door_again_after_another_guests_link_has_flapped():
    world, opener, guest, flapper = table_of("A", "B", "C", is_open=False)
    says_ready(world, guest)
    for _ in range(20):
        link_breaks(world, flapper, opener)
    link_breaks(world, guest, opener)
    assert opener.room.has_seat(guest.key) and guest.key in opener.room.ready


# A program, with the real commands.


def says_yes_on_the_end_screen(computer, opener):
    """Runs the command that `Launcher.play` leads on to, for someone who began with `--autoplay`."""
    args = parse_arguments(["--home", str(computer.folder), "rematch", "--name", "B", "--autoplay", "buyer"])
    args.invitation = Sighting(opener.node.table_id, opener.key, NOWHERE, opener.node.status.setup, None)
    computer._run("rematch", args)
    computer.world.run(2)
    return computer.laptop


def test_yes_to_an_invitation_approves_nothing_for_one_who_ran_rematch_with_autoplay(computer, last_game):
    """S1 excepts only `join`. The same yes inside a running `rematch --autoplay` is followed by a question."""
    opener = changed_table(computer.world, last_game)
    opener.node.change_handicap(0, 9000)
    opener.node.start()
    guest = says_yes_on_the_end_screen(computer, opener)
    assert not seated(guest), f"B signed for {cash_of(guest)}"


def test_a_program_that_a_changed_table_let_go_approves_no_other_keepers_terms(computer, last_game):
    """B's node drifts by itself to a table that is listed as the plain rematch. Nobody has chosen that one."""
    world = computer.world
    opener = changed_table(world, last_game)
    guest = says_yes_on_the_end_screen(computer, opener)
    opener.node.quit(), opener.crash()
    forged = copy(last_game)
    forged.setup = forged.setup.with_extras([Extras(cash=9000), Extras()])
    opens_at(world, forged, "A", 0)
    world.run(8)
    assert not seated(guest), f"B signed for {cash_of(guest)}"
