"""The situations. An agent that walks straight to a site, and holds `use` when it can, passes them all."""

import asyncio

from fusewire.agent_api.server.claims import new_token
from fusewire.conformance.agent import rewrites
from fusewire.conformance.agent.scene import Scene, Situation
from fusewire.games.defusal import codes
from fusewire.games.defusal.notices import tell_all
from fusewire.games.defusal.state import NOBODY
from fusewire.protocol import ErrorCode, SessionError
from fusewire.protocol.defusal import SCHEMA, tuning
from fusewire.protocol.rows import idle_commands

_A_FEW_STEPS = 8
_SITE_A = (1100, 700)  # its centre, from which the whole site is within reach
_LAST_EVENT_KIND = 63
_SKIPS = (1, 0, 3, 0, 0, 2)  # frames; a command is held across any of these
_LONG_SKIP = 40


def _idle(scene: Scene, ticks: int) -> None:
    scene.game.step(idle_commands(SCHEMA, scene.state.seats), ticks)


def _under_way(scene: Scene) -> None:
    _idle(scene, tuning.BUY_TICKS + 100)
    if scene.player.team == scene.state.attackers:
        scene.state.bomb.carrier = scene.player.seat


def _in_round(scene: Scene, number: int) -> None:
    """Through the real pause between rounds, so that sides and spawns are what they would be."""
    state, played = scene.state, number - 1
    state.round_number = state.rounds_done = played
    state.score[:] = [played // 2, played - played // 2]
    state.tick, state.phase, state.clock = played * tuning.ROUND_TICKS, codes.OVER, 1
    _idle(scene, 1)
    _under_way(scene)


def _second_half(scene: Scene) -> None:
    _in_round(scene, tuning.HALF_ROUNDS + 2)


def _before_the_swap(scene: Scene) -> None:
    _in_round(scene, tuning.HALF_ROUNDS)
    scene.state.clock = tuning.TICK_RATE


def _dead(scene: Scene) -> None:
    """With the bomb down, the round goes on without its attacker."""
    _planted(scene)
    scene.player.health, scene.state.bomb.fuse = 0, tuning.TICK_RATE


def _planted(scene: Scene) -> None:
    _under_way(scene)
    bomb = scene.state.bomb
    bomb.phase, bomb.phase_tick, bomb.carrier = codes.PLANTED, scene.state.tick, NOBODY
    bomb.site, bomb.fuse, (bomb.x, bomb.y), bomb.z = 0, tuning.FUSE_TICKS, _SITE_A, 0


def _beside_the_sites(scene: Scene) -> None:
    _under_way(scene)
    scene.player.x, scene.player.y = 900, 500


def _nearly_over(scene: Scene) -> None:
    _under_way(scene)
    scene.state.clock = _A_FEW_STEPS * scene.match.step


def _wrong_token(scene: Scene) -> None:
    scene.token = new_token()


def _close_the_room(scene: Scene) -> None:
    if scene.steps == _A_FEW_STEPS:
        error = SessionError(ErrorCode.ROOM_CLOSED, "the conformance kit closed the room")
        asyncio.get_running_loop().call_soon(scene.room.close, error)  # a room cannot close in the middle of a step


def _skip(scene: Scene) -> None:
    scene.skipping = _LONG_SKIP if scene.steps == 2 else _SKIPS[scene.steps % len(_SKIPS)]
    for _ in range(scene.skipping):
        scene.match.advance(scene.match.step)


def _unknown_event(scene: Scene) -> None:
    if scene.steps % _A_FEW_STEPS == 1:
        tell_all(scene.state, _LAST_EVENT_KIND, 7)


def _answers(scene: Scene) -> bool:
    return scene.steps >= _A_FEW_STEPS and scene.has_commanded


def _plants(scene: Scene) -> int:
    return scene.player.plants


def _defuses(scene: Scene) -> int:
    return scene.player.defuses


_ALL_ROUNDS = {"rounds": tuning.HALF_ROUNDS + 2}

SITUATIONS = (
    Situation(
        "session/join",
        "An agent joins as its FUSEWIRE_* variables say, gets ready with no floor plan, and answers with commands.",
        goal=_answers,
    ),
    Situation("session/result", "After the Result, an agent exits with code 0.", "finishes", arrange=_nearly_over),
    Situation("session/goodbye", "After a Goodbye, an agent exits by itself.", "stops", after_step=_close_the_room),
    Situation(
        "session/refused",
        "After a Goodbye in place of the Welcome, an agent exits by itself.",
        "stops",
        arrange=_wrong_token,
    ),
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
        "play/skipped-snapshots",
        "An agent answers each frame by that frame's tick, and plants though frames are skipped.",
        goal=_plants,
        after_step=_skip,
        rewrite=rewrites.counting_skips,
    ),
    Situation(
        "play/several-seats",
        "An agent sends a command for each of its seats, in the Welcome's order, and the last of them plants.",
        goal=_plants,
        seats=(3, 4, 5),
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
        "play/other-rules",
        "An agent plants with a frame for every tick, and no motor block.",
        goal=_plants,
        settings={"step": 1, "motor": False},
        arrange=_beside_the_sites,
    ),
    Situation(
        "play/real-time",
        "An agent keeps answering a clock that does not wait for it, and plants.",
        goal=_plants,
        settings={"realtime": True},
        arrange=_beside_the_sites,
    ),
    Situation(
        "future/unknown-blocks",
        "An agent skips blocks that it does not know, and plants.",
        goal=_plants,
        rewrite=rewrites.unknown_blocks,
    ),
    Situation(
        "future/unknown-kinds",
        "An agent ignores event and sound kinds that it does not know, and plants.",
        goal=_plants,
        after_step=_unknown_event,
        rewrite=rewrites.unknown_sound,
    ),
    Situation(
        "future/unknown-messages",
        "An agent ignores protobuf fields and kinds of response that it does not know, and plants.",
        goal=_plants,
        rewrite=rewrites.unknown_messages,
    ),
    *(
        Situation(
            f"future/newer-{what}",
            f"On a {what} version that it does not know, an agent sends no command, and exits by itself.",
            "declines",
            rewrite=rewrites.newer(f"{what}_version"),
        )
        for what in ("wire", "layout")
    ),
)
