"""Fog of war: which records each viewer gets. A row depends on nothing that its seat may not know."""

from typing import Any

from fusewire.games.defusal import codes, records
from fusewire.games.defusal.hearing import listen
from fusewire.games.defusal.notices import SPECTATORS
from fusewire.games.defusal.perception import Gaze, gaze_of, sees_body, sees_bomb
from fusewire.games.defusal.state import NOBODY, EventLog, Ground, Mark, MatchState, Player, Ranges
from fusewire.jit import inlined_rule, rule
from fusewire.protocol.defusal.tuning import EVENT_BACKLOG, RADIO_BACKLOG
from fusewire.protocol.game import SPECTATOR
from fusewire.protocol.rows import NONE

_EVENT_NUMBERS = 1 << 16
_MOST_LOST = 254  # what one `lost` event can count


@rule
def write_view(
    match: MatchState, ground: Ground, ranges: Ranges, viewer: int, sent: Mark, acknowledged: Mark, row: Any
) -> None:
    """The row starts as zeros."""
    row.tick, row.last_command = match.tick, NONE
    row.match_count = row.bomb_count = 1
    records.write_match(match, row.match)
    records.write_sites(ground, row)
    if viewer == SPECTATOR:
        _write_overview(match, sent, row)
    else:
        _write_seat(match, ground, ranges, match.players[viewer], sent, row)
    _write_events(match.events[SPECTATORS if viewer == SPECTATOR else viewer], sent, acknowledged, row)
    sent.tick = match.tick


@rule
def _followed(match: MatchState, player: Player) -> int:
    """The player itself while it lives, then the next living teammate."""
    size = match.seats // 2
    for step in range(size):
        seat = player.team * size + (player.seat + step) % size
        if match.players[seat].health > 0:
            return seat
    return NOBODY


@inlined_rule
def _write_seat(match: MatchState, ground: Ground, ranges: Ranges, player: Player, sent: Mark, row: Any) -> None:
    row.seat, row.me_count, row.surroundings_count = player.seat, 1, 1
    records.write_me(match, ground, player, row.me)
    followed = _followed(match, player)
    if followed != player.seat:
        row.spectating_count, row.spectating.seat = 1, NONE if followed == NOBODY else followed
    elif player.under_motor:
        row.motor_count = 1
        records.write_motor(player, row.motor)
    eyes = player if followed == NOBODY else match.players[followed]
    attacking, bomb_in_sight = player.team == match.attackers, False
    if followed != NOBODY:
        gaze = gaze_of(eyes)
        _write_players(match, ground, player, eyes, gaze, row)
        listen(match, eyes, sent.tick, row)
        bomb_in_sight = not attacking and sees_bomb(match, ground, eyes, gaze)
    records.write_bomb(match, attacking, not attacking, bomb_in_sight, row.bomb)
    records.write_surroundings(ground, ranges, eyes, row.surroundings)
    _write_radio(match, player, sent, row)


@inlined_rule
def _write_players(match: MatchState, ground: Ground, player: Player, eyes: Player, gaze: Gaze, row: Any) -> None:
    for seat in range(match.seats):
        other = match.players[seat]
        if other.health == 0 or seat == player.seat:
            continue
        teammate = other.team == player.team
        if seat != eyes.seat and sees_body(ground, eyes, gaze, other):
            records.write_body(match, other, teammate, row.bodies[row.bodies_count])
            row.bodies_count += 1
        elif teammate:
            records.write_blip(other, row.radar[row.radar_count])
            row.radar_count += 1


@rule
def _write_overview(match: MatchState, sent: Mark, row: Any) -> None:
    row.seat, row.scoreboard_count = NONE, match.seats
    records.write_bomb(match, True, True, True, row.bomb)
    for seat in range(match.seats):
        player = match.players[seat]
        records.write_score(player, row.scoreboard[seat])
        if player.health > 0:
            records.write_body(match, player, True, row.players[row.players_count])
            row.players_count += 1
        if player.shot.tick > sent.tick:
            records.write_shot(player, row.shots[row.shots_count])
            row.shots_count += 1


@rule
def _write_events(log: EventLog, sent: Mark, acknowledged: Mark, row: Any) -> None:
    number, count, oldest_kept = acknowledged.events, 0, log.total - EVENT_BACKLOG
    while number < log.total and count < len(row.events):
        out = row.events[count]
        if number < oldest_kept:
            lost = min(oldest_kept - number, _MOST_LOST)
            out.kind, out.amount, out.headshot = codes.LOST_EVENT, lost, 0
            out.actor = out.target = out.weapon = out.bearing = NONE
            number += lost
        else:
            event = log.ring[number % EVENT_BACKLOG]
            out.kind, out.amount, out.headshot = event.kind, event.amount, event.headshot
            out.actor, out.target, out.weapon, out.bearing = event.actor, event.target, event.weapon, event.bearing
            number += 1
        out.number = (number - 1) % _EVENT_NUMBERS
        count += 1
    row.events_count, sent.events = count, number


@rule
def _write_radio(match: MatchState, player: Player, sent: Mark, row: Any) -> None:
    """What does not fit waits for the next snapshot."""
    log = match.radio[player.team]
    sent.radio = max(sent.radio, log.total - RADIO_BACKLOG)
    while sent.radio < log.total and row.radio_count < len(row.radio):
        message = log.ring[sent.radio % RADIO_BACKLOG]
        sent.radio += 1
        if message.seat != player.seat:
            out = row.radio[row.radio_count]
            out.seat, out.message = message.seat, message.message
            row.radio_count += 1
