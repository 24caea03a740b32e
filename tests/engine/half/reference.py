"""WWII 1/2 in plain Python, written from the rules and sharing nothing with the engine.

A game is a generator that yields each question as (player, kind, answers) and is sent an answer.
"""

from collections import Counter

SQUARES = [file + rank for rank in "12345678" for file in "abcdefgh"]
CARDS = ["2", "3", "4", "5", "6", "7", "8", "9", "10", "J", "Q", "K", "A"]
NEIGHBOURS = {
    a: [
        b
        for b in SQUARES
        if a != b and abs(ord(a[0]) - ord(b[0])) <= 1 and abs(int(a[1]) - int(b[1])) <= 1
    ]
    for a in SQUARES
}


class Reference:
    def __init__(self, players, max_rounds, tiebreak, turn_card, forces=None):
        self.players, self.max_rounds, self.tiebreak = players, max_rounds, tiebreak
        self.turn_card = turn_card  # chance is the caller's
        self.capitals = ["a1", "h8"] if players == 2 else ["a1", "a8", "h8", "h1"]
        self.forces = forces or [{capital: 6} for capital in self.capitals]
        self.unseen = Counter(CARDS * 4)
        self.round, self.turns = 1, 0
        self.rewards = {}
        self.ending = None
        self.seen = Counter()  # which of the rarer rules have come up

    def owner(self, square):
        return next((p for p in range(self.players) if square in self.forces[p]), None)

    def living(self):
        return [p for p in range(self.players) if self.forces[p]]

    def add(self, player, square, armies):
        forces = self.forces[player]
        forces[square] = forces.get(square, 0) + armies
        if not forces[square]:
            del forces[square]

    def ask(self, player, kind, answers):
        if len(answers) == 1:
            self.seen[f"one answer to {kind}"] += 1
            return answers[0]
        return (yield player, kind, answers)

    def play(self):
        while True:
            for player in range(self.players):
                if self.forces[player]:
                    yield from self.turn(player)
                    self.turns += 1
                    if len(self.living()) == 1:
                        self.ending = "RULES"
                        self.rewards[self.living()[0]] = 1
                        return
            if self.round == self.max_rounds:
                self.stop_at_limit()
                return
            self.round += 1

    def turn(self, player):
        mine = self.forces[player]

        def targets(square):
            return [near for near in NEIGHBOURS[square] if mine.get(near, 0) < 10]

        source = yield from self.ask(player, "from", [*filter(targets, mine), "pass"])
        if source != "pass":
            target = yield from self.ask(player, "to", targets(source))
            amounts = [n for n in range(1, mine[source] + 1) if mine.get(target, 0) + n <= 10]
            armies = yield from self.ask(player, "amount", amounts)
            self.add(player, source, -armies)
            if self.owner(target) in (None, player):
                self.add(player, target, armies)
            else:
                yield from self.invade(player, target, armies)

        if not mine or len(self.living()) == 1:
            return
        if self.owner(self.capitals[player]) not in (None, player):
            self.seen["blocked raise"] += 1
            return
        taken = set().union(*self.forces)
        empty = [square for square in SQUARES if square not in taken]
        square = yield from self.ask(player, "raise", [*empty, "pass"])
        if square != "pass":
            self.add(player, square, 1)

    def invade(self, invader, square, invaders):
        defender = self.owner(square)
        defenders = self.forces[defender].pop(square)
        card = self.turn_card()
        assert self.unseen[card] > 0
        self.unseen[card] -= 1
        if self.unseen.total() == 0:
            self.unseen = Counter(CARDS * 4)
            self.seen["reshuffle"] += 1

        fails = 2 + CARDS.index(card) >= 2 + 13 * invaders // (invaders + defenders)
        victor, loser = (defender, invader) if fails else (invader, defender)
        involved = {invader: invaders, defender: defenders}
        self.add(victor, square, involved[victor])
        if not self.forces[loser]:
            self.rewards[loser] = -1 / (self.players - 1)
            self.seen["invader out" if fails else "defender out"] += 1
            if len(self.living()) == 1:
                return
        self.add(victor, square, -(involved[victor] // 2))

        for player in (invader, defender):
            others = [s for s, n in self.forces[player].items() if s != square and n < 10]
            sending = involved[player] // 2
            if len(others) <= sending:
                for other in others:
                    self.add(player, other, 1)
                continue
            for _ in range(sending):
                other = yield player, "send", list(others)
                others.remove(other)
                self.add(player, other, 1)
                self.seen["sent by choice"] += 1

    def stop_at_limit(self):
        if self.tiebreak == "none":
            self.ending = "TRUNCATED"
            return
        self.ending = "TIEBREAK"
        totals = [sum(forces.values()) for forces in self.forces]
        first = [p for p in range(self.players) if totals[p] == max(totals)]
        prizes = [1] + [-1 / (self.players - 1)] * (self.players - 1)
        for player in self.living():
            self.rewards[player] = (
                sum(prizes[: len(first)]) / len(first) if player in first else prizes[-1]
            )
        self.seen["tie"] += len(first) > 1
