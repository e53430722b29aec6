"""Every row of the command table runs in every situation, and is offered only where it works."""

import pytest

from p2pgame.client.commands import COMMANDS, available
from p2pgame.client.guard import READING_TIME
from p2pgame.client.updates import Query
from p2pgame.errors import TableCode
from p2pgame.text.wording.notices import table_error
from tests.client.harness import Table
from tests.node.lobby.tables import listing_of

ARGUMENTS = {"set": "salary=300", "standin": "60", "deed": "#1", "autoclaim": "on", "say": "hello"}
ARGUMENTS |= {
    "player": "Ida",
    "remove": "Robo",
    "handicap": "Kari 100",
    "level": "Robo easy",
    "minutes": "5",
    "autoend": "off",
}
ARGUMENTS |= {"give": "Kari", "animation": "off", "brief": "on", "autoroll": "on"}
TABLE_ERRORS = {table_error(code) for code in TableCode}


def opener(table):
    return table.open("Kari", bots=["buyer"])


def opener_with_an_applicant(table):
    kari = table.open("Kari", bots=["buyer"], is_open=False)
    table.join("Ola")
    return kari


def applicant(table):
    table.open("Kari", is_open=False)
    return table.join("Ola")


def joiner(table):
    table.open("Kari")
    return table.join("Ola", is_always_ready=False)


def player_with_a_question_and_an_offer(table):
    first, second = table.start("rent-claims=true")
    first.laptop.set_options(auto_claim=None)
    second.type(f"offer 10 to {first.name}")
    return first


def debtor(table):
    table.dice.deal(1, 6)
    table.dice.throw((2, 4))
    first, _ = table.start("start-cash=1", "dealt-deeds=1")
    first.type("roll")
    assert first.game.debts
    return first


def spectator(table):
    table.start(names=["Kari"], bots=["buyer"])
    return table.join("Ola", wants_seat=False)


def returning_player(table):
    return table.with_a_returning_player()[1]


def away_player(table):
    _, second = table.start()
    second.type("away")
    return second


def player_who_has_moved(table):
    first, second = table.start()
    first.type(f"offer 10 to {second.name}")
    return first


def player_asked_to_undo(table):
    first, second = table.start()
    first.type(f"offer 10 to {second.name}", "undo")
    table.world.run(READING_TIME)  # The request has come in front of the offer.
    return second


def winner(table):
    first, second = table.start()
    second.type("resign", "yes")
    return first


def invited_player(table):
    first, second = table.start()
    second.type("resign", "yes")
    opener = table.world.add(second.name)
    opener.boot().open_rematch(second.laptop.node.rematch(), is_revised=True)
    for _ in range(4):
        first.laptop.node.see_table(listing_of(opener).sighting)
        table.world.run(READING_TIME / 3)
    return first


def player_asked_for_their_seat(table):
    first, second = table.start()
    second.type(f"sit {first.name}")
    return first


def player_who_is_out(table):
    [kari] = table.start("turn-limit=3", names=["Kari"], bots=["buyer", "buyer"])
    kari.laptop.set_options(pace=100)
    kari.type("resign", "yes")
    return kari


SITUATIONS = [
    player_asked_for_their_seat,
    player_who_has_moved,
    player_asked_to_undo,
    winner,
    invited_player,
    returning_player,
    away_player,
    opener,
    opener_with_an_applicant,
    applicant,
    joiner,
    player_with_a_question_and_an_offer,
    debtor,
    spectator,
    player_who_is_out,
]


@pytest.mark.parametrize("row", COMMANDS, ids=lambda row: row.english)
def test_a_command_works_wherever_it_is_offered(tmp_path, row):
    offered_in = []
    for situation in SITUATIONS:
        client = situation(Table(tmp_path / situation.__name__))
        is_offered = row in available(client.session.dialogue)
        client.updates.clear()
        other = {player_who_is_out: ""}.get(situation, "Ola" if client.name == "Kari" else "Kari")
        client.type(f"{row.english} {other if row.english == 'sit' else ARGUMENTS.get(row.english, '')}")
        lines = [line for query in client.told(Query) for line in query.lines()]
        if is_offered:
            offered_in.append(situation)
            assert not client.refusals, situation.__name__
            assert TABLE_ERRORS.isdisjoint(lines), situation.__name__
        else:
            assert client.updates or client.session.finished.is_set(), f"{situation.__name__} is told nothing"
    assert offered_in
