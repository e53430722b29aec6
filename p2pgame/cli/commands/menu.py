"""Bare `p2pgame`: the tables nearby, the unfinished games, and new ones. Enter alone always leads to a game."""

import asyncio
from argparse import Namespace
from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import partial
from typing import NamedTuple, TypeAlias

from p2pgame.cli.commands.host import host, open_from_menu
from p2pgame.cli.commands.licences import licences_page
from p2pgame.cli.commands.past_games import show_past_games
from p2pgame.cli.commands.rematch import rematch
from p2pgame.cli.commands.resume import resume
from p2pgame.cli.commands.rules import rules_page
from p2pgame.cli.commands.tables import main_changes, running_tables, table_line, troubles
from p2pgame.cli.runtime.address import table_at
from p2pgame.cli.runtime.joining import join, rematch_of, resume_at, take_stored_seat
from p2pgame.cli.runtime.launcher import Launcher
from p2pgame.cli.runtime.menu_names import Party
from p2pgame.cli.runtime.menu_rules import choose_bot_game, choose_rules
from p2pgame.cli.runtime.menu_saves import one_for_each_game, rematch_label, resume_label, rules_and_standings
from p2pgame.cli.runtime.menu_seats import SeatChoice, seat_choices
from p2pgame.cli.runtime.network import ADDRESS
from p2pgame.cli.runtime.offering import offering, worth_offering
from p2pgame.cli.runtime.running import run_to_end
from p2pgame.errors import UserError
from p2pgame.net.finder import Finder, Listing, finding_tables
from p2pgame.record.setup import Setup
from p2pgame.store.home import SavedGame
from p2pgame.store.pending import seats_to_return_to
from p2pgame.text.i18n import _, all_of
from p2pgame.text.invocation import IS_SINGLE_FILE
from p2pgame.text.wording.absence import not_confirmed
from p2pgame.ui.picker import Cancelled, Option, Picker, new_picker

FIRST_LOOK = 0.3  # seconds, in which most tables are found, so that the list holds still from the start
MAX_SAVED = 5  # games listed; `resume` takes any by name

Choice: TypeAlias = Option[Callable[[], Awaitable[None]]]


class _Games(NamedTuple):
    """The unfinished games in this home, as choices."""

    with_others: list[Choice]  # Other players are at these now.
    latest: list[Choice]  # If there are none of those, this is the latest one in which the player has a seat.
    ended: list[Choice]  # The others have finished these, and will not come back to them.
    rest: list[Choice]


def run(args: Namespace) -> int:
    if args.json:
        raise UserError(_("--json needs a command: host, join, resume, rematch, results, review, tables or simulate."))
    return run_to_end(Menu(Launcher(args), new_picker(plain=args.plain), is_named=bool(args.name)).run())


class Menu:
    def __init__(self, launcher: Launcher, picker: Picker, *, is_named: bool) -> None:
        self._launcher = launcher
        self._picker = picker
        self._party = Party(launcher, picker, is_named=is_named)
        saves = launcher.home.saved_games()
        self._saves = [save for save in saves if not (save.is_finished or save.has_second_save)]
        self._played = [save for save in saves if save.had_seat]
        self._offered = worth_offering(saves)
        stored = seats_to_return_to(launcher.home.lobbies, even_if_left=True)
        self._stored_keys = {(seat.table, seat.key) for seat in stored}

    async def run(self) -> None:
        with suppress(Cancelled, EOFError):
            while True:
                home, interfaces = self._launcher.home, self._launcher.interfaces
                async with finding_tables(interfaces) as finder, offering(home, interfaces, self._offered):
                    await asyncio.sleep(FIRST_LOOK)
                    chosen = await self._picker.pick(
                        _("p2pgame: what would you like to do?"), partial(self._all, finder)
                    )
                with suppress(Cancelled):
                    return await chosen()

    def _all(self, finder: Finder) -> list[Choice]:
        """The first choice is where the others are, or where they will go, so that Enter brings a table together."""
        games = self._games_to_resume(finder)
        seated = {save.game for save in self._saves if save.mine}
        others = [table for table in running_tables(finder) if table.short_game not in seated]
        nearby = [] if running_tables(finder) else [_("Tables on this network are listed here as they open.")]
        rename: Choice = Option(_("Change my name ({name})").format(name=self._party.names[0]), self._rename)
        licences: Choice = Option(_("Licences"), self._show_licences)
        again, is_awaited = self._rematch(others)
        lobbies = [table for table in others if table.setup and table.free]
        own_games = {save.game for save in self._played}
        return [
            *games.with_others,
            *(again if is_awaited else []),
            *(self._seat(table, each) for table in others for each in seat_choices(table) if each.is_likely),
            *games.latest,
            *(self._table(table, watch=False) for table in lobbies if rematch_of(table) not in own_games),
            *games.ended,
            Option(_("Play against bots"), self._play_bots),
            Option(_("Open a table for others to join"), self._open_table),
            *([] if is_awaited else again),
            *games.rest,
            *(self._unconfirmed(save) for save in one_for_each_game(self._offered) if save.aftermath.unconfirmed),
            *(self._other_seats(table) for table in others if table.seats),
            *(self._table(table, watch=True) for table in others),
            Option(_("Join a table by its address"), self._join_address, [*nearby, *troubles(finder)]),
            Option(_("How to play"), self._teach),
            Option(_("Past games and standings"), self._show_results),
            *([] if self._party.is_named else [rename]),
            *([licences] if IS_SINGLE_FILE else []),
            Option(_("Quit"), partial(asyncio.sleep, 0)),
        ]

    def _games_to_resume(self, finder: Finder) -> _Games:
        games = _Games([], [], [], [])
        saves = {save.game: save for save in reversed(self._saves) if save.mine}
        for table in finder.tables():
            found = games.ended if table.is_over else games.with_others
            if table.short_game in saves:
                found.append(self._saved(saves[table.short_game], table))
            elif any((table.table, key) in self._stored_keys for key in table.first_keys):
                found.append(self._missed(table))
        found_games = {table.short_game for table in finder.tables()}
        for save in one_for_each_game(self._saves)[:MAX_SAVED]:
            if save.game not in found_games:
                is_latest = save.mine and not (games.with_others or games.latest)
                (games.latest if is_latest else games.rest).append(self._saved(save))
        return games

    def _rematch(self, tables: list[Listing]) -> tuple[list[Choice], bool]:
        """Offers each rematch that others wait at, and one of the latest finished game. Says if others wait at one."""
        choices: list[Choice] = []
        latest = next((save for save in self._played if save.is_finished), None)
        own = self._play_again(latest) if latest else []
        for save in one_for_each_game(self._played):
            waiting = [table for table in tables if rematch_of(table) == save.game]
            revised = [table for table in waiting if table.setup and table.setup.is_revised]
            plain = [table for table in waiting if table not in revised]
            choices += [self._join_rematch(save, table) for table in [*revised, *plain[:1]]]
            if waiting and latest and (save.game == latest.game or save.played_at >= latest.played_at):
                own = [choice for choice in own if choice.about == "change"]  # The rest would lead to those tables.
        return [*choices, *own], bool(choices)

    def _play_again(self, save: SavedGame) -> list[Choice]:
        seats = [seat for seat in self._played if seat.game == save.game]
        if not any(seat.mine for seat in seats):
            return [Option(rematch_label(save), partial(self._say_where_seats_went, seats), about="moved")]
        again = partial(rematch, self._launcher, seats, is_named=False)
        return [
            Option(rematch_label(save), again, about="rematch"),
            Option(_("Play again, with changes"), partial(again, change=True), about="change"),
        ]

    def _join_rematch(self, save: SavedGame, table: Listing) -> Choice:
        """Choosing this approves only the terms of the latest game. The player is asked about any others."""
        is_earlier = save.game != self._played[0].game
        visit = partial(join, self._launcher, table, watch=False, plays_again=not is_earlier)
        if table.setup and table.setup.is_revised:
            note = _("{name} has opened a table with changes.")
        elif is_earlier:
            note = _("{name} wants to play an earlier game again.")
        else:
            return Option(rematch_label(save), visit, [_("Others are there.")], "rematch")
        return Option(rematch_label(save), visit, [note.format(name=table.title), *main_changes(table)], table.table)

    def _table(self, table: Listing, *, watch: bool) -> Choice:
        label = _("Watch {table}") if watch else _("Join {table}")
        notes = [] if watch else main_changes(table)
        visit = partial(self._join, table, watch=watch)
        return Option(label.format(table=table_line(table)), visit, notes, (table.table, watch))

    def _seat(self, table: Listing, choice: SeatChoice) -> Choice:
        visit = partial(self._ask_for_seat, table, choice)
        return Option(choice.label, visit, [f"{table_line(table)}. {choice.note}"], (table.table, choice))

    def _seats(self, table: Listing) -> Choice:
        label = _("Take a seat at {table}").format(table=table_line(table))
        players = all_of(seat.name for seat in table.seats)
        return Option(label, partial(self._choose_seat, table), [players], (table.table, "seats"))

    def _other_seats(self, table: Listing) -> Choice:
        """The first page has the likely seats by name, and this must not look like one more way to those."""
        if not any(choice.is_likely for choice in seat_choices(table)):
            return self._seats(table)
        label = _("Someone else wants to play at {table}").format(table=table_line(table))
        return Option(label, partial(self._choose_seat, table), about=(table.table, "seats"))

    def _missed(self, table: Listing) -> Choice:
        label = _("Take your seat at {table}").format(table=table_line(table))
        return Option(label, partial(take_stored_seat, self._launcher, table), about=(table.table, "missed"))

    def _unconfirmed(self, save: SavedGame) -> Choice:
        label = _("Open the finished game of {players}").format(players=all_of(save.players))
        note = not_confirmed(save.aftermath.unconfirmed, have_moved=False)
        return Option(label, partial(resume, self._launcher, [save]), [note], (save.game, "finished"))

    def _saved(self, save: SavedGame, table: Listing | None = None) -> Choice:
        label, notes = resume_label(save), rules_and_standings(save)
        seats = [seat for seat in self._saves if seat.game == save.game]
        if table:
            news = _("The others have finished it.") if table.is_over else _("Others are there.")
            visit = partial(resume_at, self._launcher, table, [seat for seat in seats if seat.mine])
            return Option(label, visit, [*notes, news], save.game)
        return Option(label, partial(resume, self._launcher, seats), notes, save.game)

    async def _say_where_seats_went(self, seats: list[SavedGame]) -> None:
        try:
            await rematch(self._launcher, seats)
        except UserError as error:
            await self._picker.show([str(error)])
            raise Cancelled from None

    async def _teach(self) -> None:
        await self._picker.show(rules_page(await choose_rules(self._picker, self._launcher.home.path)))
        raise Cancelled

    async def _show_results(self) -> None:
        await show_past_games(self._launcher.home, self._picker)
        raise Cancelled

    async def _show_licences(self) -> None:
        await self._picker.show(licences_page())
        raise Cancelled

    async def _join(self, table: Listing, *, watch: bool) -> None:
        await self._party.introduce()
        await join(self._launcher, table, watch=watch)

    async def _choose_seat(self, table: Listing) -> None:
        entries = [Option(choice.label, choice, [choice.note]) for choice in seat_choices(table)]
        await self._ask_for_seat(table, await self._picker.pick(_("Who will play here?"), lambda: entries))

    async def _ask_for_seat(self, table: Listing, choice: SeatChoice) -> None:
        if not choice.keeps_name:
            await self._party.ask_for_seat()
        self._launcher.party = [choice.seat.name if choice.keeps_name else self._party.names[0]]
        self._launcher.wanted_seat = choice.seat.seat
        await join(self._launcher, table, watch=False)

    async def _join_address(self) -> None:
        question = _("Which address does the opener's screen show?")
        while typed := await self._picker.ask(question):
            try:
                if not (address := ADDRESS.fullmatch(typed.rpartition("join ")[2])):
                    raise UserError(_("An address looks like 192.168.1.23:27182."))
                table = await table_at(self._launcher.interfaces, address)
            except UserError as error:
                print(error, flush=True)
            else:
                has_seat = table.free or any(save.game == rematch_of(table) for save in self._played)
                return await (self._visit(table) if table.seats else self._join(table, watch=not has_seat))
        raise Cancelled

    async def _visit(self, table: Listing) -> None:
        entries = [self._seats(table), self._table(table, watch=True)]
        saves = [save for save in self._saves if save.game == table.short_game and save.mine]
        entries[:0] = [self._saved(save, table) for save in saves[:1]]
        chosen = await self._picker.pick(_("p2pgame: what would you like to do?"), lambda: entries)
        await chosen()

    async def _play_bots(self) -> None:
        await self._party.introduce()
        people = len(self._party.names)
        rules, bots = await choose_bot_game(self._picker, self._launcher.home.path, people)
        await host(self._launcher, Setup(rules), bots, people + len(bots), is_offline=True)

    async def _open_table(self) -> None:
        await self._party.introduce()
        await open_from_menu(self._launcher)

    async def _rename(self) -> None:
        await self._party.ask()
        raise Cancelled
