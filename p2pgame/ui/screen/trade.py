"""Putting an offer together from two lists: what I give, and what I get."""

from collections.abc import Callable, Sequence

from msgspec.structs import replace

from p2pgame.engine import MAX_AMOUNT, Code, Game, Leg, Offer, Refused
from p2pgame.text.amounts import money
from p2pgame.text.i18n import _
from p2pgame.text.phrases import jail_cards
from p2pgame.text.refusals import explain
from p2pgame.ui.screen import style
from p2pgame.ui.screen.cells import Line, apart, beside, block, centred, fit, wrap
from p2pgame.ui.screen.dialogs import MAX_WIDTH
from p2pgame.ui.screen.layout import box, rule
from p2pgame.ui.screen.panels import Panel, heading, trade_rows
from p2pgame.ui.screen.scene import Scene

MIN_ROWS = 3  # of the lists
STEPS_IN_A_SALARY = 20  # of + and -


class Composer:
    """The cursor rests on a thing and not on a row, so that others' moves cannot change what it points at."""

    def __init__(self, game: Game, seat: int, partner: int, legs: Sequence[Leg], send: Callable[[Offer], None]) -> None:
        self.seat = seat
        self._game = game
        self._partner = partner
        self._legs = list(legs)
        self._send = send
        self._side = 0
        self._is_typing = False  # the first digit begins a new amount
        self._cursor: Leg | None = self._things(0)[0]  # None is the button

    def lines(self, scene: Scene | None, width: int, height: int) -> list[Line]:
        if scene is None:
            return []
        width = min(width, MAX_WIDTH)
        inner, half = width - 4, (width - 6) // 2
        effects = Panel([], trade_rows(scene, self._legs)).lines(inner)
        if (refusal := self._refusal()) and (self._legs or refusal.code is not Code.OFFER_SIZE):
            effects = wrap(explain(refusal, scene.names, scene.game.rules, self.seat), inner, style.TROUBLE) + effects
        rows = max(min(max(len(self._things(side)) for side in (0, 1)), height - 5 - max(len(effects), 4)), MIN_ROWS)
        mine, theirs = (block(self._list(scene, side, half, rows), half, rows + 1) for side in (0, 1))
        button = (style.CHOSEN if self._cursor is None else style.STRONG, f"[ {_('Send the offer')} ]")
        lines = [*beside(mine, [[("", "  ")]] * len(mine), theirs), centred([button], inner), rule([], inner)]
        lines += block(effects, inner, min(max(len(effects), 4), height - 2 - len(lines)))
        foot = _("arrows move · Enter picks · digits set cash · Tab: other player · Esc")
        return box(heading(_("A trade with {player}").format(player=scene.names[self._partner])), lines, width, foot)

    def press(self, key: str) -> bool:
        things = self._things(self._side)
        stops: list[Leg | None] = [*things, None]
        place = stops.index(self._cursor) if self._cursor in stops else 0
        match key:
            case "up" | "down":
                self._cursor = stops[(place + (1 if key == "down" else -1)) % len(stops)]
            case "left" | "right":
                self._side = int(key == "right")
                self._cursor = self._things(self._side)[: place + 1][-1]
            case "tab" | "s-tab":
                self._turn_to_next(1 if key == "tab" else -1)
            case "enter" | " ":
                self._pick()
            case "backspace":
                self._set_cash(self._cash(self._side) // 10)
            case "+" | "-":
                note = self._game.board.note
                step = max(self._game.switches.salary // STEPS_IN_A_SALARY // note, 1) * note
                self._set_cash(self._cash(self._side) + (step if key == "+" else -step))
            case "k":
                self._set_cash(self._cash(self._side) * 1000)
            case _ if key.isdecimal():
                self._set_cash((self._cash(self._side) * 10 if self._is_typing else 0) + int(key))
        self._is_typing = key.isdecimal() or key == "backspace"
        return key != "escape"

    def _parties(self, side: int) -> tuple[int, int]:
        return (self._partner, self.seat) if side else (self.seat, self._partner)

    def _things(self, side: int) -> list[Leg]:
        """Cash first, with no amount. What is picked stays listed even if it can no longer be traded."""
        game, (giver, taker) = self._game, self._parties(side)
        deeds = [square for square in game.players[giver].deeds if not game.built[game.board.group[square]]]
        things = [Leg("cash", giver, taker), *(Leg("deed", giver, taker, square) for square in deeds)]
        things += [Leg("card", giver, taker)] if game.players[giver].jail_cards else []
        picked = [leg for leg in self._legs if leg.item != "cash" and (leg.giver, leg.taker) == (giver, taker)]
        return list(dict.fromkeys([*things, *picked]))

    def _cash_legs(self, side: int) -> list[Leg]:
        return [leg for leg in self._legs if (leg.item, leg.giver, leg.taker) == ("cash", *self._parties(side))]

    def _cash(self, side: int) -> int:
        return sum(leg.value for leg in self._cash_legs(side))

    def _set_cash(self, amount: int) -> None:
        self._cursor = blank = self._things(self._side)[0]
        if amount <= MAX_AMOUNT:
            old = self._cash_legs(self._side)
            self._legs = [leg for leg in self._legs if leg not in old]
            self._legs += [replace(blank, value=amount)] if amount > 0 else []

    def _pick(self) -> None:
        thing = self._cursor
        if thing is None:
            if self._legs and not self._refusal():
                self._send(self._offer())
        elif thing.item == "cash":
            self.press("down")
        elif thing in self._legs:
            self._legs.remove(thing)
        else:
            self._legs = [leg for leg in self._legs if not leg.item == thing.item == "deed" or leg.value != thing.value]
            self._legs.append(thing)

    def _turn_to_next(self, step: int) -> None:
        """A partner who gives something stays in the trade, which is then among several. Any other is replaced."""
        old, others = self._partner, self._game.seats_after(self.seat)
        self._partner = new = others[(others.index(old) + step) % len(others)] if old in others else others[0]
        if all(leg.giver != old for leg in self._legs):
            moved = (self.seat, old)
            self._legs = [replace(leg, taker=new) if (leg.giver, leg.taker) == moved else leg for leg in self._legs]
        self._cursor = self._things(self._side)[0]

    def _refusal(self) -> Refused | None:
        """None while dice roll, too: the offer then waits for them to land."""
        return None if self._game.chance else self._game.refusal(self.seat, self._offer())

    def _offer(self) -> Offer:
        return Offer(tuple(self._legs))

    def _list(self, scene: Scene, side: int, width: int, rows: int) -> list[Line]:
        things = self._things(side)
        place = things.index(self._cursor) if self._cursor in things else 0
        top = max(min(place - rows // 2, len(things) - rows), 0)
        more = [(style.ACCENT, " ↑" * (top > 0) + " ↓" * (top + rows < len(things)))]
        title = _("{player} gives").format(player=scene.names[self._parties(side)[0]])
        lines = [fit([scene.token(self._parties(side)[0]), (style.STRONG, f" {title}"), *more], width)]
        return lines + [self._row(scene, side, thing, width) for thing in things[top : top + rows]]

    def _row(self, scene: Scene, side: int, thing: Leg, width: int) -> Line:
        game, currency = self._game, self._game.rules.currency
        look = style.CHOSEN if thing == self._cursor else ""
        is_picked = bool(self._cash(side)) if thing.item == "cash" else thing in self._legs
        tick = (style.ACCENT if is_picked else style.QUIET, "[x] " if is_picked else "[ ] ")
        if thing.item == "card":
            return [tick, (look, jail_cards(1))]
        if thing.item == "cash":
            label = _("{amount} of {cash}").format(
                amount=money(self._cash(side), currency), cash=money(game.players[thing.giver].cash, currency)
            )
            return [tick, (look, label)]
        square = thing.value
        band = scene.band(square, 2, style.LOAN * 2 if game.mortgaged[square] else "")
        name = [tick, *band, ("", " "), (look, game.rules.squares[square].name)]
        return apart(name, [(style.QUIET, f" {money(game.board.price[square], currency)}")], width)
