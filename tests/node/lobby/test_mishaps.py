"""Mishaps in the lobby and at a rematch: nobody is trapped there, or seated on terms that they have not seen."""

from contextlib import suppress

import msgspec
import pytest
from msgspec.structs import replace

from p2pgame.client.lobby.changes import change_lines, unusual_terms
from p2pgame.client.queries import rules_lines
from p2pgame.engine import BadRules
from p2pgame.errors import TableError
from p2pgame.node import notices
from p2pgame.node.frames import JoinRequest, LookChosen, Ready, RejectReason, Room, Start, TurnAway, Welcome
from p2pgame.record.setup import MAX_RULES, Extras, Setup, pack_setup
from p2pgame.store.pending import PendingFile, PendingSeat
from p2pgame_protocol.charter import MAX_SETUP, Charter, Seat
from p2pgame_protocol.wire import pack
from tests.client.harness import Client
from tests.cluster import cheats
from tests.cluster.lobby import Lobby, LobbyWorld
from tests.cluster.world import NOWHERE, World, rules
from tests.node.lobby.tables import (
    comes_from_the_end_screen,
    hands_out,
    listing_of,
    lobby,
    opens_at,
    seated,
    shows,
    without,
)


def table_of(*parties, start_at=0, base="classic", world=None):
    """An open lobby with one laptop for each party. Nobody has said `ready`."""
    world = world or LobbyWorld(real_dice=True)
    opener, *guests = laptops = [world.add(name) for name in "ABCDEFGH"[: len(parties)]]
    opener.boot().open(parties[0], Setup(rules(base), is_open=True), start_at=start_at)
    for guest, party in zip(guests, parties[1:], strict=True):
        world.visit(guest, opener, names=party)
        world.run(0.5)
    return world, *laptops


def link_breaks(world, one, other):
    world.block([one], [other])
    world.run(4)
    world.heal()
    world.run(3)


def comes_back(world, guest, opener, approval):
    guest.returns_to(opener.key, guest.party, approval=approval)
    world.run(3)


def keeps_on_disk(laptop, folder):
    """Stores the guest's seat as the launcher does. Returns a list that comes to hold the file."""
    files = []

    def keep(identity, table, names, opener, address, approval):
        seat = PendingSeat(table, identity.seed, names, opener, address)
        if not files:
            files.append(PendingFile.create(folder, seat))
        files[0].update(seat, approval)
        laptop.party = names

    laptop._keep_seat = keep
    return files


def never_hears_the_welcome(opener, guest):
    opener.tamper = lambda peer, frame: [] if peer is guest else [frame]


# A guest who misses the start.


@pytest.mark.parametrize("is_linked_early", [True, False], ids=["linked early", "control"])
def test_a_guest_whose_opener_dies_at_the_start_gets_the_charter_from_another_player(is_linked_early):
    """All are honest. C's game dials B at once, before B counts the opener as missing."""
    world, opener, guest, third = table_of("A", "B", "C", world=World(real_dice=True))
    world.get_ready([guest, third])
    world.run(1)
    never_hears_the_welcome(opener, guest)
    if not is_linked_early:
        world.block([guest], [third])
    opener.node.start()
    world.run(0.3)
    opener.crash(quietly=True)
    world.until(lambda: guest.node.status.opener_is_missing)
    world.heal()
    world.run(60)
    assert third in guest.cables and guest.key in third.chain.seating.owners
    assert seated(guest)


def test_a_fellow_guests_charter_does_not_shut_out_the_real_one():
    """The opener has died. D's charter, which B does not approve, has no seat for the honest C."""
    world, opener, guest, third, cheat = table_of("A", "B", "C", "D")
    world.get_ready([guest, third, cheat])
    world.run(1)
    seats, setup = without(third, opener.room.seats), replace(opener.node.status.setup, time_limit=60)
    world.block([guest], [opener, third])
    world.block([cheat], [opener])
    cheats.rewrite(cheat, lambda _: [])
    opener.node.start()
    world.run(0.3)
    opener.crash()
    world.until(lambda: guest.node.status.opener_is_missing)
    world.connect(cheat, guest)
    hands_out(world, cheat, seats, setup, guest)
    assert lobby(guest).question.is_from_fellow_guest
    cheat.crash()
    world.heal()
    world.run(30)
    assert seated(guest) and guest.chain.game == third.chain.game


def test_a_wait_that_crosses_the_welcome_holds_and_the_player_can_still_come(three):
    world, opener, guest, third = three
    opener.node.start()
    guest.node.wait()
    world.run(10)
    assert not seated(guest) and not opener.chain.height
    guest.node.ready(lobby(guest).question.number)
    world.until(lambda: all(each.chain.height for each in (opener, guest, third)))


def test_a_guest_who_declines_the_charter_does_not_trap_the_others(three):
    world, opener, guest, third = three
    opener.node.start()
    guest.node.wait()
    world.run(30)
    opener.go_on(), third.go_on()
    world.until(lambda: opener.chain.height > 1 and third.chain.height > 1)
    assert not seated(guest)


def test_a_wait_after_the_charter_has_come_outlasts_a_crash(three):
    world, opener, guest, _ = three
    opener.node.start()
    guest.node.wait()
    world.run(1)
    guest.crash()
    comes_back(world, guest, opener, guest.approvals[world.table_id])
    assert not seated(guest) and lobby(guest).question


@pytest.mark.parametrize("fuse", range(4))
def test_an_opener_who_crashes_while_it_starts_can_resume_with_everyone(three, fuse):
    world, opener, *guests = three
    opener.fuse = fuse
    opener.call(opener.node.start)
    world.run(1)
    assert not opener.node
    opener.restart()
    world.until(lambda: all(seated(each) and each.chain.height for each in (opener, *guests)))


# Parties.


def both_add_a_child_for_the_last_seat():
    world, opener, *guests = table_of("A", "B", "C", start_at=4)
    for guest, kid in zip(guests, ("Ida", "Ola"), strict=True):
        guest.node.change_party([guest.name, kid])
    world.run(1)
    loser, winner = sorted(guests, key=lambda guest: len(lobby(guest).own_seats))
    assert len(lobby(loser).own_seats) == 1
    return world, opener, loser, winner


def test_a_guest_whose_child_did_not_fit_keeps_their_own_seat_after_a_broken_link():
    world, opener, loser, _ = both_add_a_child_for_the_last_seat()
    link_breaks(world, loser, opener)
    assert loser.told(notices.TableFull)
    assert not loser.told(notices.TurnedAway) and opener.room.has_seat(loser.key)


def test_a_child_who_did_not_fit_can_be_added_when_a_seat_is_free():
    """The command `add` asks for `party` and the new name."""
    world, _, loser, winner = both_add_a_child_for_the_last_seat()
    winner.node.change_party([winner.name])
    world.run(1)
    loser.node.change_party([*lobby(loser).party, "Kid"])
    world.run(1)
    assert len(lobby(loser).own_seats) == 2


def test_a_ready_for_two_namesakes_does_not_answer_a_charter_with_one():
    """Rules 1 and 5: the charter's seats are not those that were asked for, and that were shown with the question."""
    world, cheat, guest = table_of("A", ["Ola", "Ola"])
    shown = lobby(guest).question
    hands_out(world, cheat, cheat.room.seats[:2], cheat.node.status.setup, guest)
    with suppress(TableError):
        guest.node.ready(shown.number)
    assert not seated(guest), guest.history.names


def test_two_namesakes_keep_their_own_handicaps_when_one_link_breaks():
    world, opener, first, second = table_of("A", ["Ola"], ["Ola"])
    opener.node.change_handicap(1, 500)
    world.run(1)
    world.get_ready([first, second])
    link_breaks(world, first, opener)
    assert all(lobby(each).question for each in (opener, first, second))
    for each in opener, first, second:
        each.node.ready()
    opener.node.start()
    world.until(lambda: seated(first) and seated(second))
    assert [opener.genesis.setup.extras_of(each.seat).cash for each in (first, second)] == [500, 0]


@pytest.mark.parametrize("name", ["7", "Ola 2", "Z" * 24, "Z" * 19 + " 12 3", "Robo", "\x1b[2J", "É", "´"])
def test_three_who_share_an_odd_name_can_start(name):
    world, opener, *guests = table_of([name], [name], [name])
    opener.node.add_bot("buyer")
    world.run(1)
    world.get_ready(guests)
    opener.node.start()
    world.until(lambda: all(map(seated, guests)), 5)


def test_a_charter_that_leaves_out_a_guests_child_is_put_to_them():
    world, cheat, guest = table_of("A", ["B", "Kid"])
    guest.node.ready()
    world.run(1)
    hands_out(world, cheat, cheat.room.seats[:2], cheat.node.status.setup, guest)
    assert not seated(guest) and lobby(guest).question.changes.gone == ("Kid",)


def test_a_charter_that_swaps_two_guests_keys_is_put_to_both(three):
    world, cheat, *guests = three
    a, b, c = cheat.room.seats
    hands_out(world, cheat, [a, replace(b, key=c.key), replace(c, key=b.key)], cheat.node.status.setup, *guests)
    assert all(not seated(guest) and lobby(guest).question.changes.replaced for guest in guests)


def test_a_handicap_does_not_stay_with_its_place_when_the_seats_are_turned_round():
    world, cheat, guest = table_of("A", "B")
    cheat.node.change_handicap(1, 500)
    world.run(1)
    guest.node.ready()
    world.run(1)
    hands_out(world, cheat, cheat.room.seats[::-1], cheat.node.status.setup, guest)
    assert not seated(guest) and len(lobby(guest).question.changes.handicaps) == 2


def test_a_handicap_for_a_seat_that_is_not_there_yet_is_not_approved(three):
    world, cheat, guest, _ = three
    setup = cheat.node.status.setup.with_extras([Extras()] * 3 + [Extras(cash=1000)])
    cheat.tamper = lambda *_: []
    world.carry(cheat, guest, pack(replace(cheat.room, setup=pack_setup(setup))))
    world.run(1)
    guest.node.ready()
    hands_out(world, cheat, [*cheat.room.seats, Seat("X", cheat.key, None)], setup, guest)
    assert not seated(guest)


def test_a_guest_cannot_choose_anothers_look_or_be_ready_for_them(three):
    world, opener, guest, cheat = three
    guest.node.wait()
    for frame in LookChosen(1, 5, 5), LookChosen(8, 5, 5), Ready(opener.room.terms_id), Start():
        world.carry(cheat, opener, pack(frame))
    world.run(2)
    assert not opener.status and not opener.node.status.setup.extras


# What is shown, and what is stored.


def on_screen(guest):
    """Returns the lobby's heading and the lines of the question, as the client makes them."""
    setup, question = guest.node.status.setup, lobby(guest).question
    first = unusual_terms(setup, lobby(guest).seats) if question.is_first else []
    return [*rules_lines(setup.rules), *first, *change_lines(question.changes, setup)]


def test_one_rule_set_under_anothers_title_is_not_shown_as_that_one():
    """S1: a rule file may give any base and any title."""
    _, _, honest_guest = table_of("A", "B", base="classic")
    world = LobbyWorld(real_dice=True)
    cheat, guest = world.add("A"), world.add("B")
    usual = rules("classic")
    cheat.boot().open(["A"], Setup(replace(rules("electrowind"), name=usual.name, title=usual.title), is_open=True))
    world.visit(guest, cheat)
    world.run(1)
    assert on_screen(guest) != on_screen(honest_guest)


def test_a_change_of_base_under_one_title_is_put_into_words():
    world, opener, guest = table_of("A", "B", base="classic")
    guest.node.ready()
    usual = rules("classic")
    opener.node.change_rules(replace(rules("electrowind"), name=usual.name, title=usual.title))
    world.run(1)
    assert change_lines(lobby(guest).question.changes, guest.node.status.setup) != [f"Rules: {usual.title}."]


def test_a_dearer_street_is_named_beside_a_harmless_change(three):
    world, opener, guest, _ = three
    changed = rules("classic", ("salary=400",))
    squares = list(changed.squares)
    squares[1] = replace(squares[1], price=990)
    opener.node.change_rules(replace(changed, squares=tuple(squares)))
    world.run(1)
    assert "990" in " ".join(change_lines(lobby(guest).question.changes, guest.node.status.setup))


@pytest.mark.parametrize("base", ["classic", "millionaer", "electrowind"])
def test_an_approval_on_a_real_disk_covers_the_same_table_and_no_other(tmp_path, base):
    world, opener = table_of("A", base=base)
    opener.node.add_bot("buyer"), opener.node.change_time_limit(600), opener.node.change_handicap(1, 1000)
    guest = world.add("B")
    files = keeps_on_disk(guest, tmp_path)
    world.visit(guest, opener)
    world.get_ready([guest])
    guest.crash()
    comes_back(world, guest, opener, files[0].approval)
    assert not lobby(guest).question and not lobby(opener).unready_seats
    guest.crash()
    opener.node.change_stand_in_after(30)
    comes_back(world, guest, opener, files[0].approval)
    assert lobby(guest).question.changes.earlier_setup
    files[0].close()


def too_large_a_setup():
    """Returns one whose rules are over this release's limit, and which still fits in a room."""
    written = msgspec.msgpack.decode(pack_setup(Setup(rules("classic"), is_open=True)))
    for deck in written[0]["decks"]:
        while len(deck["cards"]) < 64 and len(pack(written)) <= MAX_RULES:
            deck["cards"].append({"effect": "none", "id": f"x{len(deck['cards'])}", "text": "x"})
    for card in (card for deck in written[0]["decks"] for card in deck["cards"]):
        if len(pack(written)) <= MAX_RULES + 500:
            card["text"] = "\N{GAME DIE}" * 300
    assert MAX_RULES < len(pack(written)) <= MAX_SETUP
    return pack(written)


def test_rules_that_are_too_large_to_store_do_not_end_a_guests_program(tmp_path):
    """Whatever `received` raises ends the program."""
    world, cheat = table_of("A")
    guest = world.add("B", is_always_ready=True)
    files = keeps_on_disk(guest, tmp_path)
    world.visit(guest, cheat)
    world.run(1)
    world.carry(cheat, guest, pack(replace(cheat.room, setup=too_large_a_setup())))
    try:
        world.run(1)
    finally:
        files[0].close()


def test_a_name_that_came_after_ready_keeps_its_key_through_a_crash(three):
    world, cheat, guest, _ = three
    seats = cheat.room.seats
    shows(world, cheat, guest, [*seats, Seat("D", world.add("D").key, None)])
    guest.crash()
    comes_back(world, guest, cheat, guest.approvals[world.table_id])
    hands_out(world, cheat, [*seats, Seat("D", cheat.key, None)], cheat.node.status.setup, guest)
    assert not seated(guest) and lobby(guest).question.changes.replaced


def test_a_charter_for_another_table_or_for_a_spectator_seats_nobody(three):
    world, cheat, guest, _ = three
    watcher = world.add("W")
    world.visit(watcher, cheat, wants_seat=False)
    world.run(1)
    world.carry(cheat, guest, pack(Welcome(pack(Charter(bytes(16), cheat.room.setup, cheat.room.seats)))))
    hands_out(world, cheat, [*cheat.room.seats, Seat("W", watcher.key, None)], cheat.node.status.setup, watcher)
    assert not guest.status and not watcher.status


def test_a_visitor_at_the_door_is_not_seated_by_a_charter():
    world = LobbyWorld(real_dice=True)
    cheat, guest = world.add("A"), world.add("B")
    cheat.boot().open(["A"], Setup(rules("classic")))
    world.visit(guest, cheat)
    world.run(1)
    hands_out(world, cheat, [*cheat.room.seats, Seat("B", guest.key, None)], cheat.node.status.setup, guest)
    assert not seated(guest) and lobby(guest).question.is_first


def test_a_fellow_guest_cannot_close_the_lobby_for_one_who_has_lost_the_opener(three):
    world, opener, guest, cheat = three
    world.block([guest], [opener])
    world.until(lambda: guest.node.status.opener_is_missing and cheat in guest.cables)
    for why in RejectReason:
        world.carry(cheat, guest, pack(TurnAway(why)))
    world.run(1)
    assert not guest.told(notices.TurnedAway)


def test_a_guests_start_that_crosses_a_change_seats_nobody(three):
    world, opener, guest, third = three
    guest.node.start()
    opener.node.change_handicap(0, 1000)
    world.run(3)
    assert not any(each.status for each in (opener, guest, third))


def test_a_full_table_of_eight_starts_through_broken_links():
    world = LobbyWorld(real_dice=True)
    table = Lobby(world, 8)
    table.opener.node.change_handicap(3, 500)
    world.run(1)
    world.get_ready(table.guests)
    world.block([table.opener], table.guests[1:5])
    world.run(4)
    world.heal()
    world.run(2)
    table.guests[0].node.start()
    world.until(lambda: all(map(seated, table.laptops)), 5)
    assert table.opener.genesis.setup.extras_of(table.laptops[3].seat).cash == 500


# Rematches.


def two_wait(world, finished):
    opener, guest = opens_at(world, finished[0], "A", 1), opens_at(world, finished[1], "B", 2)
    world.run(4)
    assert opener.room.has_seat(guest.key)
    return opener, guest


def test_a_rematch_leaves_a_table_that_keeps_the_link_and_never_answers(again, finished):
    """SPEC: it opens its own again if that one "does not answer within 5 s"."""
    cheat = opens_at(again, finished[2], "C", 1)
    cheats.rewrite(cheat, lambda _: [])
    guest = opens_at(again, finished[1], "B", 2)
    again.until(lambda: guest.node.table_id == cheat.node.table_id)
    again.until(lambda: lobby(guest).is_opener, 60)


@pytest.mark.parametrize("room", ["no seat", "another order"])
def test_a_player_can_say_start_whatever_the_rematchs_keeper_shows(again, finished, room):
    """SPEC: a node whose player says `start` leaves that lobby and opens one."""
    cheat, guest = two_wait(again, finished)
    a, b, c, bot = cheat.room.seats
    shows(again, cheat, guest, [a, c, bot] if room == "no seat" else [b, a, c, bot])
    guest.node.start()
    assert guest.status or lobby(guest).is_opener


def test_a_refused_change_leaves_the_rematch_as_it_was(again, finished):
    opener, guest = two_wait(again, finished)
    for laptop in opener, guest:
        with pytest.raises(BadRules):
            laptop.node.change_rules(rules("classic", ("max-players=2",)))
        with pytest.raises(TableError):
            laptop.node.change_handicap(0, -5)
    third = opens_at(again, finished[2], "C", 3)
    again.until(lambda: all(map(seated, (opener, guest, third))), 10)
    assert not opener.genesis.setup.is_revised


def test_two_who_say_start_at_once_can_still_play_together(again, finished):
    one, other = two_wait(again, finished)
    one.node.start(), other.node.start()
    again.until(lambda: other.node.status.invitations)
    other.node.accept_invitation(one.node.table_id)
    again.until(lambda: lobby(other) and lobby(other).question)
    assert lobby(other).question.changes.gone == ("C",)
    other.node.ready()
    again.until(lambda: seated(one) and seated(other), 10)


def test_two_guests_play_on_when_the_rematchs_keeper_has_died(again, finished):
    dead, one = two_wait(again, finished)
    dead.node.wait()
    other = opens_at(again, finished[2], "C", 3)
    again.run(4)
    dead.crash(quietly=True)
    again.run(10)
    one.node.start()
    again.until(lambda: other.node.status.invitations)
    other.node.accept_invitation(one.node.table_id)
    again.get_ready([other])
    again.until(lambda: seated(one) and seated(other), 10)


def test_a_rematch_meets_after_every_lid_was_closed(again, finished):
    opener, guest = two_wait(again, finished)
    third = opens_at(again, finished[2], "C", 0)
    again.block([opener], [guest, third]), again.block([guest], [third])
    again.run(40)
    again.heal()
    again.until(lambda: all(map(seated, (opener, guest, third))), 15)


def test_a_pass_for_an_earlier_table_is_no_good_at_the_changed_one(again, finished):
    opener, guest = two_wait(again, finished)
    old = guest.stage.request
    opener.node.change_time_limit(600)
    guest.crash()
    guest.boot(opener.node.table_id).join(["B"], opener.key, NOWHERE, None, wants_seat=True)
    guest.stage.request = old
    again.run(3)
    assert not opener.room.has_seat(guest.key)


def test_a_pass_holder_brings_no_extra_player_to_a_plain_rematch(again, finished):
    opener, cheat = opens_at(again, finished[0], "A", 1), opens_at(again, finished[1], "B", 2)
    cheats.rewrite(cheat, lambda frame: [replace(frame, names=("B", "C")) if type(frame) is JoinRequest else frame])
    again.run(6)
    assert lobby(opener).awaited == ("C",) and not opener.status


@pytest.mark.parametrize("term", ["open", "stand-in", "revision", "bot"])
def test_play_again_approves_no_quiet_change(again, finished, term):
    cheat, guest = two_wait(again, finished)
    cheat.node.wait()
    opens_at(again, finished[2], "C", 3)
    again.run(4)
    seats, setup = list(cheat.room.seats), cheat.node.status.setup
    if term == "bot":
        seats[3] = replace(seats[3], bot="random")
    older = replace(setup.rules, revision=1)
    changes = {"open": {"is_open": True}, "stand-in": {"stand_in_after": 1}, "revision": {"rules": older}}
    hands_out(again, cheat, seats, replace(setup, **changes.get(term, {})), guest)
    assert not seated(guest) and change_lines(lobby(guest).question.changes, guest.node.status.setup)


def test_a_table_listed_as_changed_is_asked_about_even_if_it_is_the_same(again, finished):
    _, guest = two_wait(again, finished)
    cheat = again.play_again(finished[2], "C", is_revised=True)
    again.until(lambda: guest.node.status.invitations)
    cheats.rewrite(cheat, lambda frame: [] if isinstance(frame, Room) else [frame])
    guest.node.accept_invitation(cheat.node.table_id)
    again.until(lambda: cheat.room.has_seat(guest.key))
    setup, first = cheat.node.status.setup, again.laptops[0]
    passes = (*setup.passes, finished[0].sign_pass(first.key, cheat.node.table_id))
    seats = [replace(cheat.room.seats[0], key=first.key), *cheat.room.seats[1:]]
    hands_out(again, cheat, seats, replace(setup, passes=passes, is_revised=False), guest)
    assert not seated(guest) and lobby(guest).question


def drifts_away(world, finished, guest, opener):
    world.block([guest], [opener])
    third = opens_at(world, finished[2], "C", 1)
    world.until(lambda: guest.node.table_id == third.node.table_id)
    world.run(3)
    return third


@pytest.mark.parametrize("has_bot", [True, False], ids=["a bot's seat", "no seat"])
def test_going_back_to_a_table_that_started_without_one_asks_for_no_seat(again, finished, has_bot):
    """SPEC: it "asks for no seat that the charter does not give it". All are honest, and B now waits with C."""
    opener = again.play_again(finished[0], "A", is_revised=True)
    opener.set_options(autoplay=None)
    if not has_bot:
        opener.node.remove_bot()
        opener.node.change_party(["A", "Kid"])
    guest = comes_from_the_end_screen(again, finished[1], "B", opener)
    guest.node.ready()
    drifts_away(again, finished, guest, opener)
    while lobby(opener).reserved_seats:
        opener.node.remove_guest(lobby(opener).reserved_seats[0])
    opener.node.start()
    again.heal()
    again.run(10)
    assert not [each.name for each in opener.node.status.applicants if each.wants_seat]
    assert not guest.told(notices.TurnedAway)


def test_a_name_keeps_its_key_on_a_second_visit_to_a_changed_rematch(again, finished):
    """S1: B has seen and approved D's key at this table. B's node drifted off by itself when the link broke."""
    opener = again.play_again(finished[0], "A", is_revised=True)
    guest = comes_from_the_end_screen(again, finished[1], "B", opener)
    friend = again.add("D")
    friend.boot(opener.node.table_id).join(["D"], opener.key, NOWHERE, None, wants_seat=True)
    again.until(lambda: opener.node.status.applicants)
    opener.node.admit(friend.key)
    again.run(1)
    guest.node.ready()
    assert "D" in lobby(guest).names
    drifts_away(again, finished, guest, opener)
    friend.crash()
    again.run(1)
    opener.node.change_party(["A", "D"])
    again.heal()
    again.until(lambda: guest.node.status.invitations)
    guest.node.accept_invitation(opener.node.table_id)
    again.until(lambda: lobby(guest) and lobby(guest).question)
    assert [player.name for player in lobby(guest).question.changes.replaced] == ["D"]


def test_a_child_who_was_added_at_a_changed_rematch_keeps_a_handicap_through_a_broken_link(again, finished):
    opener = again.play_again(finished[0], "A", is_revised=True)
    opener.node.remove_guest(2)
    guest = comes_from_the_end_screen(again, finished[1], "B", opener)
    guest.node.change_party(["B", "Kid"])
    again.run(1)
    opener.node.change_handicap(2, 500)
    again.run(1)
    guest.node.ready()
    link_breaks(again, guest, opener)
    opener.node.start()
    again.until(lambda: seated(guest), 5)
    assert guest.history.names[2] == "Kid" and guest.genesis.setup.extras_of(2).cash == 500


def test_a_guest_who_was_removed_must_ask_again_under_a_new_key(again, finished):
    opener = again.play_again(finished[0], "A", is_revised=True)
    guest = comes_from_the_end_screen(again, finished[1], "B", opener)
    opener.node.remove_guest(1)
    again.run(0.2)
    guest.crash()
    newer = again.play_again(finished[1], "B")
    again.until(lambda: newer.node.status.invitations)
    newer.node.accept_invitation(opener.node.table_id)
    again.run(3)
    assert opener.node.status.applicants and not opener.room.has_seat(newer.key)


def test_a_rematch_of_a_rematch_keeps_the_changed_terms(again, finished):
    opener = again.play_again(finished[0], "A", is_revised=True)
    opener.node.remove_guest(2), opener.node.change_handicap(1, 500)
    guest = comes_from_the_end_screen(again, finished[1], "B", opener)
    guest.set_options(autoplay="buyer")
    guest.node.ready(), opener.node.start()
    again.until(lambda: all(each.playing and each.chain.is_over for each in (opener, guest)), 200)
    terms = [each.node.rematch() for each in (opener, guest)]
    opener.crash(), guest.crash()
    table = [opens_at(again, terms[0], "A", 1), opens_at(again, terms[1], "B", 2)]
    again.until(lambda: all(map(seated, table)), 10)
    assert table[0].genesis.setup.extras_of(1).cash == 500 and table[0].genesis.setup.is_plain_rematch


def test_rules_that_need_more_players_than_the_table_has_seats_are_refused():
    _, opener = table_of(["Ada"], start_at=2)

    with pytest.raises(BadRules, match=r"for 3 to \d players, not 2"):
        opener.node.change_rules(rules("classic", ("min-players=3",)))

    assert opener.node.status.setup.rules.min_players == 2


def comes_and_gets_ready(world, terms, name, opener):
    guest = comes_from_the_end_screen(world, terms, name, opener)
    guest.node.ready()
    world.run(2)
    return guest


def test_start_at_a_rematch_signs_no_other_terms_than_those_on_the_screen(again, finished, tmp_path):
    """B has said no to A's old handicap. A shows the table without it, and B types `start`."""
    for terms in finished:
        terms.setup = terms.setup.with_extras([Extras(cash=1000), Extras(), Extras(), Extras()])
    cheat, guest = opens_at(again, finished[0], "A", 1), opens_at(again, finished[1], "B", 2)
    client = Client(guest, tmp_path)
    again.run(5)
    client.type("no")
    assert lobby(guest).question
    cheat.is_honest = False
    cheat.do(lambda stage: stage.seats.change_handicap(0, 0))
    cheat.node.ready()
    again.run(5)
    assert "A starts with no extra cash." in client.session.front.lines
    client.session.take("start")
    cheat.crash()
    comes_and_gets_ready(again, finished[0], "A", guest)
    assert not seated(guest)
    assert lobby(guest).question


def test_a_start_that_was_typed_at_a_table_that_closes_starts_no_other_game(again, finished, tmp_path):
    """All are honest. B has only ever approved A's table, which has a time limit."""
    opener = again.play_again(finished[0], "A", is_revised=True)
    opener.node.change_time_limit(900)
    guest = comes_and_gets_ready(again, finished[1], "B", opener)
    client = Client(guest, tmp_path)
    client.session.note_typing(True)
    opener.node.quit()
    again.until(lambda: lobby(guest).is_opener)
    client.session.take("start")
    assert not seated(guest), f"B plays {guest.history.names}, with a time limit of {guest.genesis.setup.time_limit}"


def test_a_start_that_crosses_a_move_to_another_table_leaves_out_nobody_who_had_come(again, finished, tmp_path):
    """All are honest. A and B wait for C, and A types `start` just as C's table is found."""
    opener, _ = opens_at(again, finished[0], "A", 5), opens_at(again, finished[1], "B", 6)
    client = Client(opener, tmp_path)
    again.run(5)
    assert lobby(opener).awaited == ("C",)
    client.session.note_typing(True)
    third = opens_at(again, finished[2], "C", 1)
    opener.node.see_table(listing_of(third).sighting)
    client.session.take("start")
    assert lobby(opener).is_waiting_rematch


@pytest.mark.parametrize("number", [1, 9], ids=["a lower table", "control"])
def test_a_guest_gets_back_to_a_started_rematch_while_another_table_is_open(again, finished, number):
    """All are honest. B misses the start. C restarts out of A's reach, and so opens a table again.

    The command shows the node every listing ten times a second, as `find_table` does.
    The lobby comes last here, as it does when C is the last of the known addresses to have answered.
    """
    opener, guest = opens_at(again, finished[0], "A", 5), opens_at(again, finished[1], "B", 6)
    again.run(5)
    again.block([guest], [opener])
    third = opens_at(again, finished[2], "C", 7)
    again.block([guest], [third])
    third.node.see_table(listing_of(opener).sighting)
    again.until(lambda: seated(opener))
    third.crash()
    third = opens_at(again, finished[2], "C", number)
    again.block([third], [opener])
    again.until(lambda: guest.node.table_id == third.node.table_id)
    again._see = lambda *_: None  # From here on the listings come only as the command gives them.
    again.run(6)
    again.blocked.remove(frozenset((guest.key, opener.key)))
    moves = 0
    for _ in range(600):
        for keeper in opener, third:
            before = guest.node.table_id
            guest.node.see_table(listing_of(keeper).sighting)
            moves += guest.node.table_id != before
        again.run(0.1)
        if seated(guest):
            break
    assert seated(guest), f"B changed tables {moves} times in a minute"
