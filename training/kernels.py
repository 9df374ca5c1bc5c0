"""The compiled step of many matches: actions in, the server's own kernels, and observations and rewards out."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from fusewire.games import defusal
from fusewire.games.defusal import codes, records
from fusewire.games.defusal.chance import TRAINING, draw
from fusewire.games.defusal.kernels import Records, step, view
from fusewire.games.defusal.rounds import any_alive
from fusewire.games.defusal.state import Ground, MatchState, Player, Ranges
from fusewire.jit import long_kernel_over, rule
from fusewire.jit.prefetching import prefetch_span
from fusewire.protocol.floor_plan import Heights
from fusewire.protocol.game import Marks, Seats
from fusewire.protocol.rows import NONE, Rows
from fusewire.training import actions, scripted
from fusewire.training.actions import Floats, Stick, read_action, write_command
from fusewire.training.fetching import fetch_seat
from fusewire.training.observations import UNKNOWN
from fusewire.training.records import (
    ELIMINATE,
    GOING,
    MATCH,
    NEW_MATCH,
    NEXT_ROUND,
    PLANT,
    PLAY,
    TERMINATED,
    TRUNCATED,
    Progress,
    Terms,
)

for _plain in (actions.push_for, actions.read_action, actions.whole, actions.write_command):
    rule(_plain)

Numbers = NDArray[np.int64]
kernel = long_kernel_over(defusal)


@kernel
def play(
    chosen: Numbers,
    matches: Records,
    progress: Records,
    commands: Rows,
    read: Marks,
    shown: Marks,
    heights: Heights,
    landmarks: Records,
    ranges: Ranges,
    starts: Records,
    stage_terms: Records,
    seats: Seats,
    controls: Numbers,
    runs: Numbers,
    scales: Floats,
    weights: Floats,
    given: Floats,
    observations: Floats,
    deeds: Records,
    rewards: Floats,
    standings: NDArray[np.uint8],
    stick: Stick,
    row: Rows,
) -> None:
    """Take each chosen match one step on, or to the start of its next episode.

    `deeds` starts as zeros. `shown` is left with the marks that the observations were made from.
    `stick` and `row` are working space, and the controls that no action sets stay at zero.
    """
    terms, cells = stage_terms[0], row.view(np.int32)
    for number, index in enumerate(chosen):
        one, match, place = matches[index : index + 1], matches[index], progress[index]
        due, ticks = place.due, terms.step
        if due == NEW_MATCH:
            one[0] = starts[place.key[0] % len(starts)]
            _take_key(match, place)
            _clear(read[index].reshape(read[index].size))
            ticks = 0
        elif due == NEXT_ROUND:
            ticks = -(-match.clock // terms.step) * terms.step  # whole steps, as a room takes them
        rounds_done = match.rounds_done
        for seat in range(match.seats):
            if terms.stride[seat]:
                player, line = match.players[seat], terms.first[seat] + index * terms.stride[seat]
                read_action(given[line], controls, terms.discrete != 0, stick)
                write_command(stick, player.newest.yaw, player.newest.pitch, commands[index, seat])
                _tally(player, -1, deeds[line])
            if due == NEW_MATCH or (due == NEXT_ROUND and not terms.by_bot[seat]):
                _let_go(commands[index, seat])

        step(one, heights, landmarks, commands[index : index + 1], ticks)

        winner = _winner(match, terms, rounds_done) if due == PLAY else NONE
        standings[index] = _move_on(match, terms, place, winner)
        for seat in range(match.seats):
            if terms.stride[seat]:
                line = terms.first[seat] + index * terms.stride[seat]
                amounts = deeds[line : line + 1].view(np.float32)
                _judge(match, match.players[seat], winner, deeds[line])
                if due != PLAY:
                    _clear(amounts)
                rewards[line] = _weigh(amounts, weights)
                _copy(read[index, seat], shown[index, seat])
                sent, acknowledged = read[index, seat : seat + 1], shown[index, seat : seat + 1]
                prefetch_span(observations[line].ctypes.data, 0, observations[line].nbytes)
                view(one, heights, landmarks, ranges, seats[seat : seat + 1], sent, acknowledged, row)
                for run in runs:
                    _scale(cells[run[0] :], scales[run[1] :], observations[line, run[1] : run[1] + run[2]])
            fetch_seat(matches[chosen[min(number + 1, len(chosen) - 1)]], seat)


@rule
def _clear(values: NDArray[Any]) -> None:
    for place in range(len(values)):
        values[place] = 0


@rule
def _take_key(match: MatchState, place: Progress) -> None:
    """Each match's key gives the next one's, so a saved state holds its whole future."""
    for word in range(len(place.key)):
        match.key[word] = place.key[word]
    for word in range(len(place.key)):
        place.key[word] = draw(match, TRAINING, word)
    for team in range(len(place.salts)):
        place.salts[team] = draw(match, TRAINING, len(place.key) + team)


@rule
def _let_go(command: Any) -> None:
    """Of all that could act in the pause, or in the ticks of the next round that complete its last step."""
    command.fire, command.crouch, command.radio = 0, 0, NONE


@rule
def _tally(player: Player, sign: int, deeds: Any) -> None:
    deeds.kills += sign * player.kills
    deeds.deaths += sign * player.deaths
    deeds.damage_dealt += sign * player.damage
    deeds.damage_taken -= sign * player.health
    deeds.plants += sign * player.plants
    deeds.defuses += sign * player.defuses


@rule
def _winner(match: MatchState, terms: Terms, rounds_done: int) -> int:
    """The team that has just won the round or the drill, or NONE."""
    if terms.ending == PLANT and match.bomb.site != NONE:
        return terms.tested
    if match.rounds_done == rounds_done:
        return NONE
    other = 1 - terms.tested
    if terms.ending == PLANT or (terms.ending == ELIMINATE and any_alive(match, other)):
        return other
    return match.rounds[rounds_done].winner


@rule
def _move_on(match: MatchState, terms: Terms, place: Progress, winner: int) -> int:
    place.steps, place.due = place.steps + 1 if place.due == PLAY else 0, PLAY
    if match.phase == codes.FINISHED or (winner != NONE and terms.ending != MATCH):
        place.due = NEXT_ROUND if match.phase == codes.OVER else NEW_MATCH
        return TERMINATED
    if place.steps >= terms.max_steps:
        place.due = NEW_MATCH
        return TRUNCATED
    return GOING


@rule
def _judge(match: MatchState, player: Player, winner: int, deeds: Any) -> None:
    _tally(player, 1, deeds)
    deeds.damage_taken = max(deeds.damage_taken, 0)  # a new round's health is no gain
    if winner != NONE:
        deeds.won, deeds.lost = winner == player.team, winner != player.team
        if match.phase == codes.FINISHED:
            lead = match.score[player.team] - match.score[1 - player.team]
            deeds.won_match, deeds.lost_match = lead > 0, lead < 0


@rule
def _weigh(amounts: Floats, weights: Floats) -> float:
    total = 0.0
    for term in range(len(weights)):
        total += amounts[term] * weights[term]
    return total


@rule
def _copy(source: Marks, target: Marks) -> None:
    for word in range(len(source)):
        target[word] = source[word]


@rule
def _scale(cells: NDArray[np.int32], scales: Floats, out: Floats) -> None:
    for column in range(len(out)):
        scaled = np.float32(cells[column]) * scales[column]
        out[column] = np.float32(UNKNOWN) if cells[column] == NONE else scaled


@kernel
def advise(
    chosen: Numbers,
    matches: Records,
    progress: Records,
    commands: Rows,
    marks: Marks,
    minds: Records,
    heights: Heights,
    landmarks: Records,
    ranges: Ranges,
    routes: scripted.Routes,
    seats: Seats,
    skill: float,
    sticks: Floats,
    stick: Stick,
    row: Rows,
    acknowledged: Marks,
) -> None:
    """Let the script decide for some seats. It is given a seat's snapshot, and never the match."""
    ground = Ground(heights, landmarks[0].cell, landmarks[0])
    for index in chosen:
        for number in range(len(seats)):
            seat, one = seats[number], matches[index : index + 1]
            _copy(marks[index, seat], acknowledged[0])
            viewer, sent = seats[number : number + 1], marks[index, seat : seat + 1]
            view(one, heights, landmarks, ranges, viewer, sent, acknowledged, row)
            seen = row[0]
            _clear(stick)
            scripted.decide(seen, minds[index, seat], ground, routes, progress[index].salts[seen.me.team], skill, stick)
            yaw, pitch = scripted.newest_aim(seen)
            write_command(stick, yaw, pitch, commands[index, seat])
            for control in range(len(stick)):
                sticks[index, number, control] = stick[control]


@kernel
def describe(chosen: Numbers, matches: Records, heights: Heights, landmarks: Records, states: Records) -> None:
    ground = Ground(heights, landmarks[0].cell, landmarks[0])
    for index in chosen:
        match, out = matches[index], states[index]
        records.write_match(match, out.match)
        records.write_bomb(match, True, True, True, out.bomb)
        for seat in range(match.seats):
            records.write_me(match, ground, match.players[seat], out.me[seat])
            records.write_motor(match.players[seat], out.motor[seat])
