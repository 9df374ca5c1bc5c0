"""Bumper, broken in one way each. As an installed game called "faulty", it has the fault that $FAULT names."""

import os
import random
import signal
from dataclasses import replace

from msgspec.structs import replace as changed

from fusewire.agent_api import Idle
from fusewire.games import bumper
from fusewire.games.bumper.simulation import Bumper
from fusewire.protocol import declare, ranked


class Brief(Bumper):
    def placements(self):
        return super().placements() or (ranked([0] * self.seats) if self.tick >= 150 else None)


class WaitsForAFall(Bumper):
    def placements(self):
        return super().placements() if any(body.fell_at for body in self.bodies) else None

    def view(self, seat):
        return super().view(seat) | {"arena": bumper.Arena(self.radius, 0)}


class TrustsTheStick(Brief):
    def step(self, commands):
        assert all(command.move_x**2 + command.move_y**2 < 1.1 for command in commands)
        super().step(commands)


class NeedsEveryone(Brief):
    def step(self, commands):
        super().step(commands)
        if any(command.move_x for command in commands):
            self.bodies[0].vx += 0.001 / (abs(commands[0].move_x) + abs(commands[0].move_y))


class LeavesTheWire(Brief):
    def step(self, commands):
        super().step(commands)
        self.bodies[1].z += abs(commands[1].move_x)


class Unseeded(Brief):
    def step(self, commands):
        super().step(commands)
        self.bodies[0].x += random.random() / 1e9


class WalksASet(Brief):
    def step(self, commands):
        super().step(commands)
        for place, letter in enumerate(set("abcdefghijklmnop")):
            self.bodies[0].x += place * ord(letter) / 1e9


class RollsInAView(Brief):
    def view(self, seat):
        self.dice.random()
        return super().view(seat)


class KeepsStateOutside(Brief):
    steps = {}  # noqa: RUF012

    def step(self, commands):
        super().step(commands)
        _, count = self.steps[id(self)] = self, self.steps.get(id(self), (self, 0))[1] + 1
        self.bodies[0].x += count / 1e9


class ForgetsASeat(Brief):
    def placements(self):
        return super().placements() and [list(range(1, self.seats))]


class PlacesASeatTwice(Brief):
    def placements(self):
        return super().placements() and [[0], list(range(self.seats))]


class PlacesWithoutGroups(Brief):
    def placements(self):
        return super().placements() and list(range(self.seats))


class ScoresOneTeam(Brief):
    def score(self):
        return [1]


class TalliesOneSeat(Brief):
    def tallies(self, seat):
        return {} if seat else {"first": 1}


class Hangs(Brief):
    def step(self, commands):
        print("a game may print")
        while True:
            pass


class Crashes(Brief):
    def step(self, commands):
        os.kill(os.getpid(), signal.SIGSEGV)


class Skilless(Idle):
    pass


class Raiser(Idle):
    skill = 1

    def act(self, seen):
        return 1 / 0


def simulated_by(name):
    return replace(bumper.SPEC, create=f"{__name__}:{name}")


BRIEF = simulated_by("Brief")
SPECS = {
    "no-skill": replace(BRIEF, practice_bot=f"{__name__}:Skilless"),
    "raising-bot": replace(BRIEF, practice_bot=f"{__name__}:Raiser"),
    "lost-renderer": replace(BRIEF, renderer="fusewire.games.bumper:renderer/gone.js"),
    "two-lines": replace(BRIEF, rules="One.\nTwo."),
    "taken-id": replace(BRIEF, schema=changed(BRIEF.schema, game_id=1)),
    "hasty": replace(BRIEF, tick_rate=600, snapshot_rate=600),
    "modest": replace(BRIEF, fullest=lambda seats: {"seat": [{"balls": 2, "events": 0}]}),
}

if "FAULT" in os.environ:
    classes = {"snapshot": bumper.Snapshot, "command": bumper.Command, "overview": bumper.Snapshot}
    SPEC = replace(simulated_by(os.environ["FAULT"]), schema=declare("faulty", game_id=2, layout_version=1, **classes))
