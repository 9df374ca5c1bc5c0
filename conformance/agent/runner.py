"""Putting an agent through the situations: a new process and a new server for each."""

import asyncio
import time
from collections.abc import Iterator, Sequence

import uvloop

from fusewire.agent_api.server import Server
from fusewire.conformance.agent.scene import Scene, Situation
from fusewire.conformance.agent.situations import common_situations
from fusewire.conformance.report import BrokenRuleError, NotRunError, Verdict, chosen, judging, require
from fusewire.conformance.testees import PipingLauncher, how_it_ended
from fusewire.matches.entrants import Entrant
from fusewire.matches.launch.processes import Process
from fusewire.protocol import ErrorCode, GameSpec
from fusewire.protocol.game import DEFAULT_GAME

FIRST = "session/join"  # every other situation needs what this one checks
PLAY_SECONDS = 30  # of game time. Walking straight does the longest situation in half of that.
EXIT_SECONDS = 10.0
_GROUPS = ("session", "play", "future")
_POLL_SECONDS = 0.01
_LAST_WORDS_SECONDS = 2.0


def suite_for(spec: GameSpec) -> tuple[type[Scene], list[Situation]]:
    """Choose a game's situations. The default game has its own, and any other gets those that all games share."""
    if spec.key != DEFAULT_GAME:
        return Scene, list(common_situations(spec))
    from fusewire.conformance.agent.defusal import SITUATIONS, Hall  # it loads the simulation

    return Hall, sorted(SITUATIONS, key=lambda situation: _GROUPS.index(situation.name.partition("/")[0]))


def check_agent(agent: Entrant, spec: GameSpec, only: Sequence[str], timeout: float) -> Iterator[Verdict]:
    scene, situations = suite_for(spec)
    can_join = True
    with PipingLauncher() as launcher, asyncio.Runner(loop_factory=uvloop.new_event_loop) as loop:
        for situation in chosen(situations, only):
            with judging(situation.name, situation.rule) as verdict:
                if not can_join:
                    raise NotRunError(f"the agent failed {FIRST}")
                if agent.process_per_seat and len(situation.seats) > 1:
                    raise NotRunError("the agent asks for a process for each seat")
                loop.run(_stage(launcher, agent, scene(spec, situation), timeout))
            can_join &= not (verdict.problem and situation.name == FIRST)
            yield verdict


async def _stage(launcher: PipingLauncher, agent: Entrant, scene: Scene, timeout: float) -> None:
    server = Server(scene.host)
    told = {"server": server.listen("127.0.0.1", 0), "room": scene.room.settings.name, "token": scene.token}
    await server.start()
    try:
        process, tail = launcher.launch_piped(agent, {**told, "seats": str(len(scene.situation.seats))}, talks=False)
        scene.moved_at = time.monotonic()
        try:
            while not _has_passed(scene, process.poll(), timeout):
                await asyncio.sleep(_POLL_SECONDS)
        except BrokenRuleError as error:
            if scene.hung_up or scene.goodbye:
                await _last_words(process)
            launcher.kill_all()
            raise BrokenRuleError(f"{error}{tail.quoted()}") from None
    finally:
        launcher.kill_all()
        await server.stop()


def _has_passed(scene: Scene, exit_code: int | None, timeout: float) -> bool:
    """Say whether the agent has passed yet, and raise BrokenRuleError once it has failed."""
    ending, goodbye, when = scene.situation.ending, scene.goodbye, f"at tick {scene.game.tick}"
    if ending == "plays" and scene.situation.goal(scene):
        return True
    if goodbye and goodbye.code is ErrorCode.NOT_ALLOWED and scene.room.settings.realtime:
        raise NotRunError("the agent asks for JSON, which only lockstep rooms offer")
    if goodbye and not (ending == "stops" and goodbye.code in (ErrorCode.ROOM_CLOSED, ErrorCode.BAD_TOKEN)):
        raise BrokenRuleError(f"{when}, the server refused it: {goodbye}")
    if ending == "declines":
        require(not scene.has_commanded, "it sent a command")
    else:
        require(not scene.hung_up, f"{when}, it left, dropped its connection or closed its sending side")
    if ending == "plays":
        seconds = (scene.game.tick - scene.first_tick) / scene.match.spec.tick_rate
        has_time = seconds < PLAY_SECONDS and not scene.got_result
        where = scene.whereabouts() if scene.has_commanded else "it sent no command"
        require(has_time, f"after {seconds:.0f} s of game time it had not done so: {where}")
    if exit_code is None:
        has_ended = scene.got_result or goodbye or scene.hung_up
        awaited, limit = (
            ("its stream ended, and it did not exit", EXIT_SECONDS) if has_ended else (_awaited(scene), timeout)
        )
        require(time.monotonic() - scene.moved_at < limit, f"{awaited} within {limit:g} s")
        return False
    released = {"plays": False, "finishes": scene.got_result, "stops": goodbye, "declines": scene.connected}[ending]
    require(released, f"it {how_it_ended(exit_code)} {when if scene.connected else 'before it connected'}")
    require(exit_code == 0 if ending == "finishes" else exit_code >= 0, f"it {how_it_ended(exit_code)}")
    return True


def _awaited(scene: Scene) -> str:
    if not any(scene.room.members):
        return "it did not join"
    return f"it did not answer tick {scene.game.tick}" if scene.match.feeds else "it did not send Ready"


async def _last_words(process: Process) -> None:
    give_up = time.monotonic() + _LAST_WORDS_SECONDS
    while process.poll() is None and time.monotonic() < give_up:
        await asyncio.sleep(_POLL_SECONDS)
