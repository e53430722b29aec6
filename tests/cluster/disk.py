"""A journal in memory, which forgets what was not committed when its laptop crashes."""

import copy


class Crash(BaseException):
    """The power is gone. No handler in the node may catch it."""


class Disk:
    def __init__(self, charter):
        self.charter = charter
        self.log, self.signed_by_number, self.facts, self.set_aside = [], {}, {}, []
        self.stored = set()  # own messages that would survive a crash
        self.stored_height = 0
        self.before_write = lambda: None
        self.before_abandoning = self.before_signing = lambda _: None
        self._undo, self._new = [], []

    def rounds(self, start=0):
        return iter(self.log[start:])

    def append(self, number, messages):
        assert number == len(self.log)
        self._write(self.log.pop)
        self.log.append(tuple(messages))

    def abandon(self, number):
        self.before_abandoning(number)
        tail = self.log[number:]
        self._write(lambda: self.log.extend(self.set_aside.pop()[1]))
        self.set_aside.append((number, tail))
        del self.log[number:]

    def abandoned(self, number):
        return [
            raw for start, tail in self.set_aside if 0 <= number - start < len(tail) for raw in tail[number - start]
        ]

    def signed(self, number):
        return list(self.signed_by_number.get(number, ()))

    def remember(self, number, message):
        if message not in self.signed(number):
            self.before_signing(message)
            self._write(self.signed_by_number.setdefault(number, []).pop)
            self.signed_by_number[number].append(message)
            self._new.append(message)

    def get(self, name):
        return self.facts.get(name)

    def put(self, name, value):
        old = self.facts.get(name)
        if value != old:
            self._write(lambda: self.facts.update({name: old}))
            self.facts[name] = value

    def commit(self):
        if self._undo:
            self.before_write()
            self.stored.update(self._new)
            self.stored_height = len(self.log)
            self._undo, self._new = [], []

    def lose_power(self):
        while self._undo:
            self._undo.pop()()
        self._new = []

    def backup(self):
        twin = copy.copy(self)
        twin.log, twin.facts, twin.stored = self.log[:], dict(self.facts), set(self.stored)
        twin.signed_by_number = {number: messages[:] for number, messages in self.signed_by_number.items()}
        twin.set_aside, twin._undo, twin._new = self.set_aside[:], [], []
        return twin

    def _write(self, undo):
        self.before_write()
        self._undo.append(undo)
