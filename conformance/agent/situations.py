"""The situations that an agent meets in any game."""

import asyncio
from collections.abc import Callable, Iterator
from typing import Any

from fusewire.agent_api.server.auth import new_token
from fusewire.conformance.agent import rewrites
from fusewire.conformance.agent.scene import Scene, Situation
from fusewire.protocol import ErrorCode, GameSpec, SessionError

A_FEW_STEPS = 8
_SKIPS = (1, 0, 3, 0, 0, 2)  # frames; a command is held across any of these
_LONG_SKIP = 40


def _wrong_token(scene: Scene) -> None:
    scene.token = new_token()


def _close_the_room(scene: Scene) -> None:
    if scene.steps == A_FEW_STEPS:
        error = SessionError(ErrorCode.ROOM_CLOSED, "the conformance kit closed the room")
        asyncio.get_running_loop().call_soon(scene.room.close, error)  # a room cannot close in the middle of a step


def _skip(scene: Scene) -> None:
    scene.skipping = _LONG_SKIP if scene.steps == 2 else _SKIPS[scene.steps % len(_SKIPS)]
    for _ in range(scene.skipping):
        if not scene.game.finished:
            scene.match.advance(scene.match.step)


def _answers(scene: Scene) -> bool:
    return scene.has_commanded and (scene.steps >= A_FEW_STEPS or scene.game.finished)


def common_situations(
    spec: GameSpec, goal: Callable[[Any], object] = _answers, reaches: str = "plays on"
) -> Iterator[Situation]:
    """`goal` is what shows that the agent still plays, and `reaches` says it in words."""
    rule = "An agent joins as its FUSEWIRE_* variables say, gets ready with no floor plan, and answers with commands."
    yield Situation("session/join", rule, goal=_answers)
    yield Situation("session/result", "After the Result, an agent exits with code 0.", "finishes")
    yield Situation(
        "session/goodbye", "After a Goodbye, an agent exits by itself.", "stops", after_step=_close_the_room
    )
    rule = "After a Goodbye in place of the Welcome, an agent exits by itself."
    yield Situation("session/refused", rule, "stops", arrange=_wrong_token)

    rule = f"An agent answers each frame by that frame's tick, and {reaches} though frames are skipped."
    yield Situation("play/skipped-snapshots", rule, goal=goal, after_step=_skip, rewrite=rewrites.counting_skips)
    if max(spec.seat_range) > 1:
        rule = f"An agent sends a command for each of its seats, in the Welcome's order, and the last {reaches}."
        yield Situation("play/several-seats", rule, goal=goal, seats=(0, 1))
    rule = f"An agent {reaches} with a frame for every tick, and no motor model."
    yield Situation("play/other-rules", rule, goal=goal, settings={"step": 1, "motor": False})
    rule = f"An agent keeps answering a clock that does not wait for it, and {reaches}."
    yield Situation("play/real-time", rule, goal=goal, settings={"realtime": True})

    rule = f"An agent skips blocks that it does not know, and {reaches}."
    yield Situation("future/unknown-blocks", rule, goal=goal, rewrite=rewrites.unknown_blocks(spec.schema))
    rule = f"An agent ignores protobuf fields and kinds of response that it does not know, and {reaches}."
    yield Situation("future/unknown-messages", rule, goal=goal, rewrite=rewrites.unknown_messages)
    for what in ("wire", "layout"):
        rule = f"On a {what} version that it does not know, an agent sends no command, and exits by itself."
        yield Situation(f"future/newer-{what}", rule, "declines", rewrite=rewrites.newer(f"{what}_version"))
