"""Situations that know defusal. An agent that walks straight to a site, and holds `use` when it can, passes all."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from fusewire.codec import decode, encode
from fusewire.conformance.agent.scene import Scene, Situation
from fusewire.conformance.agent.situations import A_FEW_STEPS, common_situations, each_snapshot
from fusewire.games.defusal import SPEC, codes
from fusewire.games.defusal.game import Defusal
from fusewire.games.defusal.signals import AMOUNT, field, tell_all
from fusewire.games.defusal.state import NOBODY, MatchState, Player
from fusewire.protocol import GameSpec
from fusewire.protocol.defusal import Sound, tuning

_MAP = Path(__file__).with_name("hall.toml")
_CELLS = ((150, 1050), (350, 1050), (550, 1050))  # the hall's sealed ones, in centimetres
_SITE_A = (1100, 700)  # its centre, from which the whole site is within reach
_LAST_EVENT_KIND = 63
_UNKNOWN_SOUND: dict[str, Any] = {"kind": 31, "teammate": False, "bearing": 90.0, "distance": 10.0}


class Hall(Scene):
    """One open hall, with the other team sealed out of sight. The agent holds a whole team."""

    def __init__(self, spec: GameSpec, situation: Situation) -> None:
        super().__init__(spec, situation, map=str(_MAP), seats=2 * len(situation.seats))

    @property
    def state(self) -> MatchState:
        assert isinstance(self.game, Defusal)
        return self.game.state

    @property
    def player(self) -> Player:
        """The agent's last seat, which is the one that carries the bomb."""
        return self.state.players[self.situation.seats[-1]]

    def tidy(self) -> None:
        others = [seat for seat in range(self.state.seats) if seat not in self.situation.seats]
        for seat, (x, y) in zip(others, _CELLS, strict=False):
            self.state.players[seat].x, self.state.players[seat].y = x, y

    def whereabouts(self) -> str:
        return f"seat {self.player.seat} was at x {self.player.x / 100:g}, y {self.player.y / 100:g}"


def _with_sound(data: bytes) -> bytes:
    snapshot = decode(data)
    snapshot.sounds = [Sound(**_UNKNOWN_SOUND)]
    return encode(snapshot)


def _under_way(scene: Hall) -> None:
    scene.idle(tuning.BUY_TICKS + 100)
    if scene.player.team == scene.state.attackers:
        scene.state.bomb.carrier = scene.player.seat


def _in_round(scene: Hall, number: int) -> None:
    """Start that round through the real pause before it, so that sides and spawns are what they would be."""
    state, played = scene.state, number - 1
    state.round_number = state.rounds_done = played
    state.score = [played // 2, played - played // 2]
    state.tick, state.phase, state.clock = played * tuning.ROUND_TICKS, codes.OVER, 1
    scene.idle(1)
    _under_way(scene)


def _second_half(scene: Hall) -> None:
    _in_round(scene, tuning.HALF_ROUNDS + 2)


def _before_the_swap(scene: Hall) -> None:
    _in_round(scene, tuning.HALF_ROUNDS)
    scene.state.clock = tuning.TICK_RATE


def _dead(scene: Hall) -> None:
    """Kill the agent's player. The bomb is planted first, so that the round goes on without it."""
    _planted(scene)
    scene.player.health, scene.state.bomb.fuse = 0, tuning.TICK_RATE


def _planted(scene: Hall) -> None:
    _under_way(scene)
    bomb = scene.state.bomb
    bomb.phase, bomb.phase_tick, bomb.carrier = codes.PLANTED, scene.state.tick, NOBODY
    bomb.site, bomb.fuse, (bomb.x, bomb.y), bomb.z = 0, tuning.FUSE_TICKS, _SITE_A, 0


def _beside_the_sites(scene: Hall) -> None:
    _under_way(scene)
    scene.player.x, scene.player.y = 900, 500


def _nearly_over(scene: Hall) -> None:
    _under_way(scene)
    scene.state.clock = A_FEW_STEPS * scene.match.step


def _unknown_event(scene: Hall) -> None:
    if scene.steps % A_FEW_STEPS == 1:
        tell_all(scene.state, _LAST_EVENT_KIND | field(AMOUNT, 7))


def _plants(scene: Hall) -> int:
    return scene.player.plants


def _defuses(scene: Hall) -> int:
    return scene.player.defuses


_ALL_ROUNDS = {"rounds": tuning.HALF_ROUNDS + 2}

_BESIDE: dict[str, Any] = {"arrange": _beside_the_sites}
_HARDER: dict[str, dict[str, Any]] = {
    "session/result": {"arrange": _nearly_over},
    "play/several-seats": {"seats": (3, 4, 5), "settings": _ALL_ROUNDS, "arrange": _second_half},
    "play/other-rules": _BESIDE,
    "play/real-time": _BESIDE,
}
_OWN = (
    Situation("play/plant", "With the bomb, an agent reaches a site by its box and plants.", goal=_plants),
    Situation(
        "play/defuse",
        "As a defender, an agent reaches the bomb on site A and defuses it.",
        goal=_defuses,
        seats=(1,),
        arrange=_planted,
    ),
    Situation(
        "play/join-mid-round",
        "A snapshot is enough to play on: an agent plants though it first sees round 14, already under way.",
        goal=_plants,
        seats=(1,),
        settings=_ALL_ROUNDS,
        arrange=_second_half,
    ),
    Situation(
        "play/dead",
        "An agent keeps answering while it is dead, and plants in the next round.",
        goal=_plants,
        settings={"rounds": 2},
        arrange=_dead,
    ),
    Situation(
        "play/side-swap",
        "An agent reads its side from each snapshot, and plants once it has stopped being a defender.",
        goal=_plants,
        seats=(1,),
        settings={"rounds": tuning.HALF_ROUNDS + 1},
        arrange=_before_the_swap,
    ),
    Situation(
        "future/unknown-kinds",
        "An agent ignores event and sound kinds that it does not know, and plants.",
        goal=_plants,
        after_step=_unknown_event,
        rewrite=each_snapshot(_with_sound, lambda snapshot: {**snapshot, "sounds": [_UNKNOWN_SOUND]}),
    ),
)
SITUATIONS = (
    *_OWN,
    *(replace(each, **_HARDER.get(each.name, {})) for each in common_situations(SPEC, _plants, "plants")),
)
