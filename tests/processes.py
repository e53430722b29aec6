"""Real p2pgame processes, driven over `--json`.

The tables of other tests share loopback, so every opener has a name of its own and is joined by it.
"""

import json
import os
import subprocess
import sys
import threading
import time
from pathlib import Path

PATIENCE = int(os.environ.get("P2PGAME_TEST_PATIENCE", 60))  # seconds for anything to happen, on a loaded machine
P2PGAME = (sys.executable, "-m", "p2pgame")
LOOPBACK = ("--interface", "127.0.0.1", "--port", "0")
ENVIRONMENT = os.environ | {"LANGUAGE": "en", "PYTHONUNBUFFERED": "", "PYTHONDONTWRITEBYTECODE": ""}  # as for a user


def unique(name):
    return f"{name}{os.urandom(3).hex()}"


def until(condition, what="a condition"):
    """Polls until the condition has a true value, and returns it."""
    deadline = time.monotonic() + PATIENCE
    while not (value := condition()):
        assert time.monotonic() < deadline, f"gave up waiting for {what() if callable(what) else what}"
        time.sleep(0.003)
    return value


def fits(thing, kind, fields):
    """A field's wanted value may be a test."""
    return thing["type"] == kind and all(
        key in thing and (want(thing[key]) if callable(want) else thing[key] == want) for key, want in fields.items()
    )


class Player:
    """One process. `objects` is all that it has printed, each with the time that it was read as `at`."""

    def __init__(self, command, name, home):
        self.name, self.home = name, home
        self.objects, self.errors = [], []
        self.is_over = False
        self._seen = 0
        self._answered = None
        pipe = subprocess.PIPE
        self.process = subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=pipe, env=ENVIRONMENT)
        self._readers = [threading.Thread(target=read, daemon=True) for read in (self._read, self._read_errors)]
        for reader in self._readers:
            reader.start()

    def __repr__(self):
        recent = [{key: value for key, value in each.items() if key != "state"} for each in self.objects[-12:]]
        return "\n".join([f"{self.name} (exit status {self.process.poll()})", *map(str, recent), self.stderr])

    @property
    def stderr(self):
        return "".join(self.errors)

    @property
    def port(self):
        return self.first("table")["port"]

    @property
    def address(self):
        return self.first("table")["addresses"][0]

    @property
    def round(self):
        """The latest round in which this node has shown something to happen."""
        return next((each["round"] for each in reversed(self.objects) if each["type"] == "event"), -1)

    @property
    def prompt(self):
        """The last thing printed, if it is a prompt that `move` has not answered."""
        last = next((each for each in reversed(self.objects) if each["type"] in ("prompt", "event", "rewound")), None)
        return last if last and last["type"] == "prompt" and last is not self._answered else None

    def all(self, kind, /, **fields):
        return [each for each in self.objects if fits(each, kind, fields)]

    def first(self, kind, /, **fields):
        """Waits for such an object, whenever it was printed."""
        return self.objects[self._find(0, kind, fields)]

    def expect(self, kind, /, **fields):
        """Waits for such an object after the one that was last expected."""
        self._seen = self._find(self._seen, kind, fields) + 1
        return self.objects[self._seen - 1]

    def send(self, *lines):
        self.process.stdin.write("".join(f"{line}\n" for line in lines).encode())
        self.process.stdin.flush()

    def move(self, line=None):
        """Answers the prompt, if there is one: with Enter's move, unless told."""
        if prompt := self.prompt:
            self._answered = prompt
            self.send(prompt["actions"][0] if line is None else line)

    def wait(self):
        """Waits for the exit status."""
        until(lambda: not any(reader.is_alive() for reader in self._readers), lambda: f"the exit of {self}")
        assert "Traceback" not in self.stderr, self
        return self.process.wait(PATIENCE)

    def kill(self):
        self.process.kill()
        self.wait()

    def _find(self, start, kind, fields):
        def found():
            nonlocal start
            has_ended = not any(reader.is_alive() for reader in self._readers)
            fresh = self.objects[start:]
            places = [place for place, each in enumerate(fresh, start) if fits(each, kind, fields)]
            start += len(fresh)
            assert places or not has_ended, f"no {kind} {fields} came from {self}"
            return places

        return until(found, lambda: f"{kind} {fields} from {self}")[0]

    def _read(self):
        with self.process.stdout as lines:
            for line in lines:
                self.objects.append(json.loads(line) | {"at": time.monotonic()})
                self.is_over |= self.objects[-1]["type"] == "over"

    def _read_errors(self):
        with self.process.stderr as lines:
            self.errors.extend(line.decode() for line in lines)


class Players:
    """Starts processes, each name with a home of its own, and ends those that are left."""

    def __init__(self, folder):
        self.folder = Path(folder)
        self._started = []

    def start(self, name, *arguments, home=None, on=None, program=P2PGAME):
        """`on` is a machine of tests/namespaces.py. Without one the process keeps to loopback."""
        home = home or self.folder / name
        command = [*(on.enter if on else ()), *program, "--json", "--home", home, *(() if on else LOOPBACK)]
        self._started.append(Player([*command, *map(str, arguments), "--name", name], name, home))
        return self._started[-1]

    def host(self, *arguments, name="Kari", **where):
        return self.start(unique(name), "host", *arguments, **where)

    def join(self, host, name, *arguments, **where):
        return self.start(name, "join", host.name, *arguments, **where)

    def resume(self, player, *arguments, **where):
        return self.start(player.name, "resume", *arguments, home=player.home, **where)

    def table(self, count, *arguments, turns=4, machines=None):
        """A classic game that has started and waits for the first roll."""
        places = machines or [None] * count
        rules = ("--rules", "classic", "--set", f"turn-limit={turns}")
        host = self.host("--open", "--seats", count, *rules, *arguments, on=places[0])
        table = [host, *(self.join(host, name, on=on) for name, on in zip(NAMES, places[1:], strict=False))]
        at_rest(table)
        return table

    def close(self):
        for player in self._started:
            player.process.kill()
        for player in self._started:
            player.wait()
            player.process.stdin.close()


NAMES = ("Ola", "Åse", "Per", "Liv", "Nils", "Siri", "Tor")


def at_rest(table):
    """Waits until the game needs a move from one of these players, and all of them have seen as much."""
    until(
        lambda: any(player.prompt for player in table) and len({player.round for player in table}) == 1,
        lambda: f"a prompt at {table}",
    )


def play(table, condition):
    """Everyone presses Enter until the condition holds."""

    def step():
        if not (value := condition()):
            for player in table:
                player.move()
        return value

    return until(step, lambda: f"play at {table}")


def accept(player):
    """Waits for the question about an absence, and says `rejoin`. Returns the summary."""
    split = player.expect("split", advised=True)
    player.expect("prompt", actions=["rejoin", "rewind"])
    player.move()
    return split


def play_rounds(table, count):
    goal = table[0].round + count
    play(table, lambda: table[0].round >= goal)
    at_rest(table)


def play_to_end(table):
    """Returns the `over` object, which all must agree on."""
    play(table, lambda: all(player.is_over for player in table))
    return finish(table)


def finish(table):
    ends = [player.first("over") for player in table]
    assert len({(end["head"], end["rounds"], *end["winners"]) for end in ends}) == 1, ends
    assert [player.wait() for player in table] == [0] * len(table), table
    return ends[0]
