"""The compiled step of many matches: actions in, the server's own rules, and observations and rewards out."""

from collections.abc import Sequence
from typing import Annotated, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from fusewire.games import defusal
from fusewire.games.defusal import codes, views
from fusewire.games.defusal.chance import TRAINING, draw
from fusewire.games.defusal.rounds import living, team_mask
from fusewire.games.defusal.state import (
    COMMAND,
    MATCH,
    SNAPSHOT,
    Bytes,
    Cursor,
    Level,
    MatchState,
    Player,
    World,
    world_of,
)
from fusewire.games.defusal.tick import run_step
from fusewire.games.defusal.views import EVERY_BLOCK, NO_GLANCE, Glance, write_seat
from fusewire.jit import inlined_rule, long_kernel_over, rule
from fusewire.jit.compiler import without_dispatch
from fusewire.jit.lanes import members
from fusewire.jit.structs import Float32, Float64, Int64, UInt8, layout_of, view
from fusewire.jit.threads import Queue, all_finished, take
from fusewire.protocol.defusal.tuning import MAX_SEATS
from fusewire.protocol.rows import NONE, Rows, record_dtype
from fusewire.training import actions, scripted
from fusewire.training.actions import KNOWN_CONTROLS, Floats, read_action, write_command
from fusewire.training.observations import SEAT_BLOCKS, UNKNOWN
from fusewire.training.rewards import DEEDS, TERMS

for _plain in (actions.push_for, actions.read_action, actions.whole, actions.write_command):
    inlined_rule(_plain)

Numbers = NDArray[np.int64]
kernel = long_kernel_over(defusal)

NEW_MATCH, NEXT_ROUND, PLAY = range(3)  # what a match's next turn in the kernel does
GOING, TERMINATED, TRUNCATED = range(3)  # how an episode stands
ROUND, WHOLE_MATCH, PLANT, ELIMINATE = range(4)  # what ends one; the last two are drills' goals
_CELLS = SNAPSHOT.size // 4
_MATCHES_A_TAKE = 2


class Episode:
    """Where one match is among its episodes."""

    due: int
    steps: int  # in this episode
    key: Annotated[list[Int64], 4]  # of the next match
    salts: Annotated[list[Int64], 2]  # each team's seed, for its scripts and bots


class Reader:
    """How far one seat has read its match, and what the script remembers for it."""

    sent: Cursor
    shown: Cursor  # what the latest snapshot was made from
    memory: scripted.ScriptMemory


class Run:
    """Cells of a snapshot's row that lie side by side in the observation too."""

    cell: int
    column: int
    length: int


class EpisodePlan:
    """How the matches from one template are played, observed and rewarded."""

    max_steps: Int64
    wanted: Int64  # the blocks that are observed, as `views.BLOCK_BITS`
    skill: Float64  # of the script
    step: int
    ending: int
    tested: int  # the team whose goal a drill sets
    discrete: int
    # Masks of seats.
    observed: int
    scripted: int
    by_bot: int  # a Bot decides between rounds too
    # An observed seat's row of actions and observations in match m is first + m * stride.
    first: Annotated[list[int], MAX_SEATS]
    stride: Annotated[list[int], MAX_SEATS]
    control_count: int
    controls: Annotated[list[int], len(KNOWN_CONTROLS)]
    weights: Annotated[list[Float32], len(TERMS)]
    run_count: int
    runs: Annotated[Sequence[Run], 8 * len(SEAT_BLOCKS)]
    scales: Annotated[list[Float32], _CELLS]


class Workspace:
    """One thread's working memory, which starts as zeros."""

    stick: Annotated[list[Float64], len(KNOWN_CONTROLS)]  # the controls that no action sets stay at zero
    script_stick: Annotated[list[Float64], len(KNOWN_CONTROLS)]
    cells: Annotated[list[int], _CELLS]  # a snapshot's row, which is cleared as it is observed
    script_cells: Annotated[list[UInt8], SNAPSHOT.size]


class Matches(NamedTuple):
    """All that changes, with a row for each match."""

    states: Bytes
    episodes: NDArray[Any]
    commands: Rows  # by match and seat
    readers: NDArray[Any]  # likewise


class Setting(NamedTuple):
    """All that is fixed for the matches from one template."""

    level: Level
    starts: Bytes  # a new match is a copy of one of these, with a key of its own
    routes: scripted.Routes
    plan: Bytes


class Stepped(NamedTuple):
    """What a step gives. `standings` has an entry for each match, and the rest a row for each observed seat."""

    observations: Floats
    rewards: Floats
    standings: NDArray[np.uint8]
    deeds: NDArray[Any]


EPISODE, READER, PLAN, WORKSPACE = layout_of(Episode), layout_of(Reader), layout_of(EpisodePlan), layout_of(Workspace)
_DEEDS, _FLOATS = layout_of(DEEDS), layout_of(Annotated[list[Float32], _CELLS])
# All that is in the arena, in the wire's own records: `me` and `motor` are there for every seat.
FULL_STATE = np.dtype(
    [(name, record_dtype(SEAT_BLOCKS[name])) for name in ("match", "bomb")]
    + [(name, record_dtype(SEAT_BLOCKS[name]), (MAX_SEATS,)) for name in ("me", "motor")]
)
_FULL_STATE = layout_of(FULL_STATE)


@without_dispatch
@kernel
def play(
    chosen: Numbers,
    matches: Matches,
    setting: Setting,
    given: Floats,
    out: Stepped,
    work: Bytes,
    queue: Queue,
    wait: bool,
) -> bool:
    """Take each chosen match one step on, or to the start of its next episode. Threads share them through `queue`."""
    world, plan, space, done = world_of(setting.level), view(PLAN, setting.plan, 0), view(WORKSPACE, work, 0), 0
    first = take(queue, _MATCHES_A_TAKE)
    while first < len(chosen):
        for place in range(first, min(first + _MATCHES_A_TAKE, len(chosen))):
            index = chosen[place]
            _step(index, matches, setting.starts, world, plan, space, given, out)
            _observe(index, matches, world, plan, space, out.observations)
            _let_script_decide(index, matches, world, setting.routes, plan, space)
            done += 1
        first = take(queue, _MATCHES_A_TAKE)
    return all_finished(queue, done, len(chosen), wait)


@inlined_rule
def _step(
    index: int,
    matches: Matches,
    starts: Bytes,
    world: World,
    plan: EpisodePlan,
    space: Workspace,
    given: Floats,
    out: Stepped,
) -> None:
    match, episode, commands = (
        view(MATCH, matches.states, index),
        view(EPISODE, matches.episodes, index),
        matches.commands[index],
    )
    due, ticks = episode.due, plan.step
    if due == NEW_MATCH:
        _begin_match(index, matches, starts)
        ticks = 0
    elif due == NEXT_ROUND:
        ticks = -(-match.clock // plan.step) * plan.step  # whole steps, as a room takes them
    rounds_done = match.rounds_done
    for seat in members(plan.observed):
        player, line = match.players[seat], plan.first[seat] + index * plan.stride[seat]
        read_action(view(_FLOATS, given, line), plan.controls, plan.control_count, plan.discrete != 0, space.stick)
        write_command(space.stick, player.newest.yaw, player.newest.pitch, view(COMMAND, commands, seat))
        _open_tally(player, view(_DEEDS, out.deeds, line))
    for seat in range(match.seats if due != PLAY else 0):
        if due == NEW_MATCH or not plan.by_bot >> seat & 1:
            # These could act in the pause, or in the ticks of the next round that complete its last step.
            command = view(COMMAND, commands, seat)
            command.fire, command.crouch, command.radio = 0, 0, NONE

    run_step(match, world, commands, ticks)

    winner = _winner(match, plan, rounds_done) if due == PLAY else NONE
    out.standings[index] = _move_on(match, plan, episode, winner)
    for seat in members(plan.observed):
        line = plan.first[seat] + index * plan.stride[seat]
        _close_tally(match, match.players[seat], winner, view(_DEEDS, out.deeds, line))
        amounts, reward = view(_FLOATS, out.deeds, line), 0.0
        for term in range(len(plan.weights)):
            amounts[term] = amounts[term] if due == PLAY else 0
            reward += amounts[term] * plan.weights[term]
        out.rewards[line] = reward


@rule
def _begin_match(index: int, matches: Matches, starts: Bytes) -> None:
    """Start a match afresh. Its key gives the next one's, so a saved state holds its whole future."""
    match, episode = view(MATCH, matches.states, index), view(EPISODE, matches.episodes, index)
    start, state = starts[episode.key[0] % len(starts)], matches.states[index]
    for place in range(len(start)):
        state[place] = start[place]
    for word in range(len(match.key)):
        match.key[word] = episode.key[word]
    for word in range(len(match.key)):
        episode.key[word] = draw(match, TRAINING, word)
    for team in range(len(episode.salts)):
        episode.salts[team] = draw(match, TRAINING, len(match.key) + team)
    for seat in range(match.seats):
        sent = view(READER, matches.readers[index], seat).sent
        sent.tick = sent.events = sent.radio = 0


@inlined_rule
def _open_tally(player: Player, deeds: Any) -> None:
    deeds.kills, deeds.deaths, deeds.damage_dealt = player.kills, player.deaths, player.damage
    deeds.damage_taken, deeds.plants, deeds.defuses = player.health, player.plants, player.defuses


@inlined_rule
def _close_tally(match: MatchState, player: Player, winner: int, deeds: Any) -> None:
    deeds.kills, deeds.deaths = player.kills - deeds.kills, player.deaths - deeds.deaths
    deeds.plants, deeds.defuses = player.plants - deeds.plants, player.defuses - deeds.defuses
    deeds.damage_dealt = player.damage - deeds.damage_dealt
    deeds.damage_taken = max(deeds.damage_taken - player.health, 0.0)  # a new round's health is no gain
    deeds.won = deeds.lost = deeds.won_match = deeds.lost_match = 0
    if winner != NONE:
        deeds.won, deeds.lost = winner == player.team, winner != player.team
        if match.phase == codes.FINISHED:
            lead = match.score[player.team] - match.score[1 - player.team]
            deeds.won_match, deeds.lost_match = lead > 0, lead < 0


@rule
def _winner(match: MatchState, plan: EpisodePlan, rounds_done: int) -> int:
    """Return the team that has just won the round or the drill, or NONE."""
    if plan.ending == PLANT and match.bomb.site != NONE:
        return plan.tested
    if match.rounds_done == rounds_done:
        return NONE
    other = 1 - plan.tested
    if plan.ending == PLANT or (plan.ending == ELIMINATE and living(match) & team_mask(match, other)):
        return other
    return match.rounds[rounds_done].winner


@rule
def _move_on(match: MatchState, plan: EpisodePlan, episode: Episode, winner: int) -> int:
    episode.steps, episode.due = episode.steps + 1 if episode.due == PLAY else 0, PLAY
    if match.phase == codes.FINISHED or (winner != NONE and plan.ending != WHOLE_MATCH):
        episode.due = NEXT_ROUND if match.phase == codes.OVER else NEW_MATCH
        return TERMINATED
    if episode.steps >= plan.max_steps:
        episode.due = NEW_MATCH
        return TRUNCATED
    return GOING


@inlined_rule
def _next_snapshot(
    match: MatchState, world: World, seat: int, reader: Reader, row: Any, wanted: int, glance: Glance
) -> Glance:
    reader.shown.tick, reader.shown.events, reader.shown.radio = reader.sent.tick, reader.sent.events, reader.sent.radio
    return write_seat(match, world, match.players[seat], (reader.sent, reader.shown), row, wanted, glance)


@inlined_rule
def _observe(
    index: int, matches: Matches, world: World, plan: EpisodePlan, space: Workspace, observations: Floats
) -> None:
    """Write what `Columns.from_rows` would make of each snapshot. That is for one at a time, and needs no compiler."""
    match, row, glance = view(MATCH, matches.states, index), view(SNAPSHOT, space.cells, 0), NO_GLANCE
    for seat in members(plan.observed):
        glance = _next_snapshot(
            match, world, seat, view(READER, matches.readers[index], seat), row, plan.wanted, glance
        )
        columns = view(_FLOATS, observations, plan.first[seat] + index * plan.stride[seat])
        for number in range(plan.run_count):
            cell, column = plan.runs[number].cell, plan.runs[number].column
            for step in range(plan.runs[number].length):
                raw, space.cells[cell + step] = space.cells[cell + step], 0
                scaled = np.float32(raw) * plan.scales[column + step]
                columns[column + step] = np.float32(UNKNOWN) if raw == NONE else scaled


@inlined_rule
def _let_script_decide(
    index: int, matches: Matches, world: World, routes: scripted.Routes, plan: EpisodePlan, space: Workspace
) -> None:
    """Make the scripted seats' commands for the next step. The script is given a snapshot, and never the match."""
    match, seen, glance = view(MATCH, matches.states, index), view(SNAPSHOT, space.script_cells, 0), NO_GLANCE
    for seat in members(plan.scripted):
        reader = view(READER, matches.readers[index], seat)
        glance = _next_snapshot(match, world, seat, reader, seen, EVERY_BLOCK, glance)
        salt = view(EPISODE, matches.episodes, index).salts[seen.me.team]
        scripted.decide(seen, reader.memory, world, routes, salt, plan.skill, space.script_stick)
        yaw, pitch = scripted.newest_aim(seen)
        write_command(space.script_stick, yaw, pitch, view(COMMAND, matches.commands[index], seat))


@kernel
def advise(chosen: Numbers, matches: Matches, setting: Setting, seats: Numbers, sticks: Floats, work: Bytes) -> None:
    """Write what the script would do for some observed seats, given the snapshots that they were last shown."""
    world, plan, space = world_of(setting.level), view(PLAN, setting.plan, 0), view(WORKSPACE, work, 0)
    seen = view(SNAPSHOT, space.script_cells, 0)
    for index in chosen:
        match, salts = view(MATCH, matches.states, index), view(EPISODE, matches.episodes, index).salts
        for number in range(len(seats)):
            reader = view(READER, matches.readers[index], seats[number])
            reader.sent.tick, reader.sent.events, reader.sent.radio = (
                reader.shown.tick,
                reader.shown.events,
                reader.shown.radio,
            )
            _next_snapshot(match, world, seats[number], reader, seen, EVERY_BLOCK, NO_GLANCE)
            scripted.decide(
                seen, reader.memory, world, setting.routes, salts[seen.me.team], plan.skill, space.script_stick
            )
            for control in range(len(space.script_stick)):
                sticks[index, number, control] = space.script_stick[control]


@kernel
def describe(chosen: Numbers, states: Bytes, level: Level, full_states: NDArray[Any]) -> None:
    """Write each chosen match with nothing hidden, for a critic."""
    world = world_of(level)
    for index in chosen:
        match, out = view(MATCH, states, index), view(_FULL_STATE, full_states, index)
        views.write_match(match, out.match)
        views.write_bomb(match, True, True, True, out.bomb)
        for seat in range(match.seats):
            views.write_me(match, world, match.players[seat], out.me[seat])
            views.write_motor(match.players[seat], out.motor[seat])
