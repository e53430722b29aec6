"""`p2pgame results`: the finished games in this home, and the standings over them."""

import json
import sys
import time
from argparse import Namespace
from collections.abc import Iterable
from functools import cache

from msgspec import Struct

from p2pgame.cli.runtime.storage import open_home
from p2pgame.client import result
from p2pgame.record.setup import Setup, read_setup
from p2pgame.store.home import Home
from p2pgame.store.results import Result, Results, read_results
from p2pgame.text.i18n import _, all_of, ngettext
from p2pgame.text.reading.matching import tidy
from p2pgame.text.wording.absence import not_confirmed
from p2pgame.text.wording.events import victory


class Score(Struct):
    """How one player has done."""

    name: str
    games: int = 0
    wins: int = 0
    unconfirmed_wins: int = 0  # These are among the wins.


def run(args: Namespace) -> int:
    results = checked_results(open_home(args.home))
    for line in _skipped_lines(results):
        print(line, file=sys.stderr)
    if args.json:
        for game in results.games:
            print(json.dumps(_facts(game), ensure_ascii=False))
    elif results.games:  # The standings come last, where a long list leaves them on the screen.
        print(*_game_lines(results.games), "", *standings_lines(results.games), sep="\n")
    else:
        print(no_games())
    return 0


def results_page(results: Results) -> list[str]:
    """Returns the menu's page. It is read from the top, so the standings and the latest games come first."""
    lines = [no_games()]
    if results.games:
        lines = [*standings_lines(results.games), "", *_game_lines(reversed(results.games))]
    return [*lines, *_skipped_lines(results)]


def standings_lines(games: list[Result]) -> list[str]:
    lines = [_("The standings")]
    people = _scores(games, of_bots=False)
    for score in people:
        place = 1 + sum(other.wins > score.wins for other in people)
        lines.append(f"  {place}. {_score_line(score)}")
    if bots := _scores(games, of_bots=True):
        lines += ["", _("The bots"), *(f"  {_score_line(score)}" for score in bots)]
    return lines


def checked_results(home: Home) -> Results:
    @cache
    def say_once() -> None:
        if sys.stderr.isatty():
            print(_("Checking the new records…"), file=sys.stderr)

    return read_results(home, say_once)


def _scores(games: list[Result], *, of_bots: bool) -> list[Score]:
    """Adds up the games, and puts the player with the most wins first. A name is shown as it was last written."""
    scores: dict[str, Score] = {}
    for game in games:
        names = list(game.bots) if of_bots else _people_in(game)
        winners = [person for player, person in zip(game.players, game.people, strict=True) if player in game.winners]
        identities = list(map(_identity, names))
        for name, identity in zip(names, identities, strict=True):
            if identities.count(identity) > 1:  # Two seats in one game are two people.
                identity = name.casefold()
            score = scores.setdefault(identity, Score(name))
            score.name = name
            score.games += 1
            if name in winners:
                score.wins += 1
                score.unconfirmed_wins += not game.is_confirmed
    return sorted(scores.values(), key=lambda score: (-score.wins, score.games, score.name))


def _people_in(game: Result) -> list[str]:
    """Returns each person once, however many seats they played, and also those whom someone took over from."""
    people = [person for player, person in zip(game.players, game.people, strict=True) if player not in game.bots]
    for name in [each.former_person for each in game.transfers if each.giver]:
        if _identity(name) not in map(_identity, people):
            people.append(name)
    return list(dict.fromkeys(people))


def _identity(name: str) -> str:
    """Letter case and spaces do not make another person."""
    return tidy(name).casefold().replace(" ", "")


def _score_line(score: Score) -> str:
    message = ngettext("{name}: won {wins} of {games} game", "{name}: won {wins} of {games} games", score.games)
    line = message.format(name=score.name, wins=score.wins, games=score.games)
    if count := score.unconfirmed_wins:
        message = ngettext("({count} win is not confirmed)", "({count} wins are not confirmed)", count)
        line += " " + message.format(count=count)
    return line


def _game_lines(games: Iterable[Result]) -> list[str]:
    lines = [_("Finished games")]
    for game in games:
        circumstances = result.circumstances(game.transfers, game.claims, _setup(game.setup), game.people)
        lines += [f"  {game_line(game)}", *(f"      {line}" for line in circumstances)]
    return lines


@cache  # A family plays most of its games with the same set-up.
def _setup(packed: bytes) -> Setup:
    return read_setup(packed)


def game_line(game: Result) -> str:
    day = time.strftime("%Y-%m-%d", time.localtime(game.written_at))
    title = _("Game {game}: {rules}, with {players}.")
    sentences = [title.format(game=game.game, rules=game.title, players=all_of(dict.fromkeys(game.people)))]
    sentences.append(victory([game.players.index(name) for name in game.winners], game.people))
    if game.unconfirmed:
        sentences.append(not_confirmed(game.unconfirmed, have_moved=game.lacks_only_old_computers))
    if game.shows_cheating:
        sentences.append(
            _("This is not confirmed: the record shows cheating, or a bot's move that does not check out.")
        )
    return f"{day}  {' '.join(sentences)}"


def no_games() -> str:
    return _("No game has been played to its end here yet.")


def _skipped_lines(results: Results) -> list[str]:
    message = _("The record {path!r} cannot be used, and is left out: {why}")
    return [message.format(path=str(path), why=why) for path, why in results.skipped.items()]


def _facts(game: Result) -> dict[str, object]:
    return {
        "game": game.game,
        "rules": game.rules,
        "players": game.players,
        "winners": game.winners,
        "unconfirmed": game.unconfirmed,
        "confirmed": game.is_confirmed,
        "bots": game.bots,
        **result.facts(game.transfers, game.claims, _setup(game.setup), game.people),
    }
