"""`p2pgame verify`: checks every signature, commitment and move of a record."""

from argparse import Namespace
from collections import deque
from collections.abc import Iterator

from p2pgame.client.records import open_record
from p2pgame.client.result import how_it_was_played
from p2pgame.names import short_id
from p2pgame.record.audit import Audit
from p2pgame.record.automatic import Check
from p2pgame.record.table_moves import GameStopped, SeatsChanged
from p2pgame.text.i18n import _, all_of
from p2pgame.text.wording.absence import CHECKS, not_confirmed
from p2pgame.text.wording.events import victory
from p2pgame.text.wording.notices import tell

UNCONFIRMED = 3  # The exit status for a sound record that someone does not stand behind, or that shows cheating.


def run(args: Namespace) -> int:
    with open_record(args.file) as audit:
        deque(audit, maxlen=0)
    print(*_report(audit), sep="\n")
    return 0 if audit.is_confirmed else UNCONFIRMED


def _report(audit: Audit) -> Iterator[str]:
    history = audit.history
    game, names, chain = history.game, history.names, history.chain
    title = _("Game {game}: {rules}, with {players}.")
    yield title.format(game=short_id(chain.game), rules=game.rules.title, players=all_of(dict.fromkeys(history.people)))
    for happened in history.log:
        if isinstance(happened.event, SeatsChanged | GameStopped):
            text = tell(happened, names, game.rules)
            yield _("Entry {number}: {text}").format(number=happened.round, text=text)
    for cheat in audit.cheats:
        yield _("Proof of cheating: {text}").format(text=tell(cheat, names, game.rules))
    if audit.first_bad_move is not None:
        yield _("Entry {number}: {text}").format(number=audit.first_bad_move, text=_(CHECKS[Check.FAILED]))
    elif audit.moves_check is Check.NOT_CHECKED:
        yield _(CHECKS[Check.NOT_CHECKED])
    if history.lone_draws and len(history.seating.owners) > 1:
        message = _("Throws and cards that one node made alone, and could have chosen: {count}")
        yield message.format(count=history.lone_draws)
    if history.draws_without_someone:
        message = _("Throws and cards that several nodes made while a player was absent: {count}")
        yield message.format(count=history.draws_without_someone)
    yield from how_it_was_played(history, audit.genesis.setup, in_full=True)
    result = victory(game.winners, history.people) if chain.is_over else _("The game is not finished.")
    doubt = not_confirmed(history.unconfirmed(), have_moved=history.lacks_only_old_computers())
    yield f"{result} {doubt}".rstrip()
    if audit.is_confirmed:
        summary = _("The record is sound. Entries: {entries}. Throws and cards: {draws}. Head: {head}")
    elif _lacks_only_old_computers(audit):
        summary = _(
            "The signatures are good, and only that confirmation is missing. "
            "Entries: {entries}. Throws and cards: {draws}. Head: {head}"
        )
    else:
        summary = _(
            "The signatures are good, but the result cannot be relied on. "
            "Entries: {entries}. Throws and cards: {draws}. Head: {head}"
        )
    yield summary.format(entries=chain.height, draws=history.draws, head=chain.head.hex())


def _lacks_only_old_computers(audit: Audit) -> bool:
    history = audit.history
    is_suspect = audit.cheats or history.seating.closed or audit.moves_check is Check.FAILED
    return not is_suspect and history.lacks_only_old_computers()
