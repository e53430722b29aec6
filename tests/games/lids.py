"""Closes one lid, or two, at a random moment of a game between real processes, and sees that no seat is lost.

A closed lid is SIGSTOP. Run many with `python -m tests.games.lids TRIALS [TABLES_AT_ONCE]`.
"""

import random
import signal
import sys
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from tempfile import TemporaryDirectory

from tests.processes import NAMES, Players, at_rest, until

RULES = ("--rules", "millionaer", "--set", "dealt-deeds=5", "--set", "start-cash=600000", "--set", "target=0")


class Trial:
    def __init__(self, players, seed):
        self.rng = random.Random(seed)
        self.lids = 1 + seed % 2
        self.in_countdown = seed % 4 >= 2
        host = players.host("--open", "--seats", 4, *RULES)
        self.table = [host, *(players.join(host, name) for name in NAMES[:3])]
        self._continued_at = 0.0
        at_rest(self.table)

    def run(self):
        closed = self.rng.sample(self.table, self.lids)
        awake = [player for player in self.table if player not in closed]
        if self.in_countdown:
            until(lambda: self.move(self.table, claims=False) or self.table[0].all("countdown"), "a countdown")
            time.sleep(self.rng.uniform(0, 5))
        else:
            self.play_for(self.table, self.rng.uniform(0.02, 0.4))
        closed[0].process.send_signal(signal.SIGSTOP)
        for player in closed[1:]:
            self.play_for([*awake, player], self.rng.uniform(0, 3))
            player.process.send_signal(signal.SIGSTOP)

        names = [player.name for player in closed]
        until(lambda: self.go_on(awake) or self.absent(awake[0]) == set(names), lambda: f"a drop at {awake}")
        self.play_for(awake, 0.2)
        for player in closed:
            player.process.send_signal(signal.SIGCONT)
        until(lambda: self.move(self.table) or self.is_whole(), lambda: f"the return at {self.table}")
        assert not any(player.all("event", kind="closed") or player.all("cheat") for player in self.table)
        redrawn = bool(awake[0].all("event", kind="redrawn"))
        return Counter(trials=1, two_lids=self.lids - 1, in_countdown=int(self.in_countdown), redrawn=int(redrawn))

    def move(self, players, *, claims=True):
        for player in players:
            if (prompt := player.prompt) and (claims or prompt["actions"][0] != "claim"):
                player.move()
            elif prompt and (others := [each for each in prompt["actions"] if each in ("roll", "end", "pass")]):
                player.move(others[0])

    def play_for(self, players, seconds):
        end = time.monotonic() + seconds
        until(lambda: self.move(players) or time.monotonic() > end)

    def go_on(self, awake):
        self.move(awake)
        if time.monotonic() > self._continued_at + 1:
            self._continued_at = time.monotonic()
            for player in awake:
                news = [each for each in player.objects if each["type"] in ("waiting", "present")]
                if news and news[-1]["type"] == "waiting":
                    player.send("continue")

    def absent(self, player):
        absent = set()
        for event in player.all("event"):
            if event["kind"] == "dropped":
                absent.update(event["players"])
            elif event["kind"] == "returned":
                absent.difference_update(event["players"])
        return absent

    def is_whole(self):
        """Everyone has their seat, and has seen dice thrown since the last of them came back."""
        for player in self.table:
            returns = player.all("event", kind="returned")
            if self.absent(player) or not returns:
                return False
            if not player.all("event", kind="rolled", round=lambda number, last=returns[-1]: number > last["round"]):
                return False
        return True


def trial(seed):
    with TemporaryDirectory() as folder, closing(Players(folder)) as players:
        return Trial(players, seed).run()


def _report(seed):
    try:
        return trial(seed)
    except AssertionError as error:
        print(f"trial {seed}: {error}", flush=True)
        return Counter(trials=1, failed=1)


if __name__ == "__main__":
    count, *at_once = map(int, sys.argv[1:])
    with ThreadPoolExecutor(*at_once or [4]) as pool:
        total = sum(pool.map(_report, range(count)), Counter())
    print(", ".join(f"{kind}: {times}" for kind, times in sorted(total.items())))
    sys.exit(bool(total["failed"]))
