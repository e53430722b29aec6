"""`p2pgame verify`: checks every signature, commitment and move of a record."""

from argparse import Namespace
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager

from p2pgame.errors import CheckFailed, UserError
from p2pgame.invocation import is_closed_pipe
from p2pgame.names import short_id
from p2pgame.record.audit import Audit, BadRecord
from p2pgame.record.history import SeatsChanged
from p2pgame.store.files import typed_path
from p2pgame.text.events import victory
from p2pgame.text.i18n import _, all_of
from p2pgame.text.notices import tell


@contextmanager
def open_record(name: str) -> Iterator[Audit]:
    try:
        with typed_path(name).open("rb") as file:
            yield Audit(file)
    except BadRecord as error:
        raise CheckFailed(_("{path} is not sound: {why}").format(path=name, why=error)) from None
    except OSError as error:
        if is_closed_pipe(error):
            raise  # It is the caller's output that failed, and not the record.
        raise UserError(_("Cannot read {path}: {why}").format(path=name, why=error.strerror)) from None


def run(args: Namespace) -> int:
    with open_record(args.file) as audit:
        deque(audit, maxlen=0)
    history = audit.history
    game, names, chain = history.game, history.names, history.chain
    print(
        _("Game {game}: {rules}, with {players}.").format(
            game=short_id(chain.game), rules=game.rules.title, players=all_of(names)
        )
    )
    for happened in history.log:
        if isinstance(happened.event, SeatsChanged):
            print(_("Round {number}: {text}").format(number=happened.round, text=tell(happened, names, game.rules)))
    for cheat in audit.cheats:
        print(_("Proof of cheating: {text}").format(text=tell(cheat, names, game.rules)))
    if history.lone_draws and len(history.seating.owners) > 1:
        print(
            _("Throws and cards that one node made alone, and could have chosen: {count}").format(
                count=history.lone_draws
            )
        )
    print(victory(game.winners, names) if chain.is_over else _("The game is not finished."))
    summary = _("The record is sound. Rounds: {rounds}. Throws and cards: {draws}. Head: {head}")
    print(summary.format(rounds=chain.height, draws=history.draws, head=chain.head.hex()))
    return 0
