"""One match as the server holds it: commands in, ticks, and frames out. `pacing` decides when."""

import hashlib
import hmac
from collections.abc import Sequence
from functools import partial

import numpy as np

from fusewire.agent_api.frames import window_for
from fusewire.agent_api.server.diagnostics import Stats
from fusewire.agent_api.server.feeds import Broadcast, Feed, Link, seat_array
from fusewire.agent_api.server.inputs import Inputs
from fusewire.agent_api.v1 import agent_pb2 as pb
from fusewire.codec import Codec, codec_for, command_bytes_from_json, to_json
from fusewire.codec.arrays import array_codec_for
from fusewire.protocol import DecodeError, EncodeError, ErrorCode, Game, GameSpec, MatchSettings, SessionError
from fusewire.protocol.adapter import new_game
from fusewire.protocol.game import SPECTATOR
from fusewire.protocol.session import MAX_DEBUG_BYTES, Forfeit


def state_digest(game: Game) -> bytes:
    return hashlib.sha256(getattr(game, "values", game.save)()).digest()


class Watcher:
    """A watcher hears what happens in a room's matches. It is called on the tick loop, so it must not wait."""

    def started(self, match: "HostedMatch") -> None:
        """Called before the first frame."""

    def stepped(self, match: "HostedMatch", commands: Sequence[bytes], ticks: int) -> None:
        """Called after the game took these commands, one for each seat."""

    def showed(self, match: "HostedMatch", broadcast: Broadcast, snapshots: Sequence[bytes]) -> None:
        """Called after these snapshots were sent, one to each of the broadcast's viewers."""

    def noted(self, match: "HostedMatch", seat: int, tick: int, debug: bytes) -> None:
        """Called when a seat sends debug bytes with its answer to a tick."""

    def ended(self, match: "HostedMatch") -> None:
        """Called after the last tick, or when the match is abandoned."""


class HostedMatch:
    """A match joins a game to the feeds that play and watch it."""

    def __init__(
        self, spec: GameSpec, settings: MatchSettings, seed: int, step: int, stats: Stats, watchers: Sequence[Watcher]
    ) -> None:
        self.spec, self.settings, self.seed, self.step, self.stats = spec, settings, seed, step, stats
        self.watchers = watchers
        self.game = new_game(spec, settings, seed)
        self.feeds: list[Feed] = []
        self.names: dict[int, str] = {}  # by seat, of its latest player
        self.forfeits: dict[int, Forfeit] = {}  # by team, in the order that they came
        self._arrays = array_codec_for(spec.schema)
        self._decode_commands = self._arrays.command_decoder(settings.seats)
        self._inputs = Inputs(spec.schema, settings.seats)
        self._window = window_for(spec.tick_rate, step)
        self._broadcast: Broadcast | None = None
        self._departed: dict[tuple[int, ...], tuple[bytes, bytes]] = {}  # cursors by seats, for a stream that resumes
        self._warm_up()

    def _warm_up(self) -> None:
        """Compile now whatever a tick would, so that no deadline is spent on it."""
        first, rows = seat_array([0]), np.zeros(1, self._arrays.snapshot_dtype)
        self.game.view(first, self.game.marks(first), self.game.marks(first), rows)
        self._arrays.encode(rows)
        self._arrays.decode_commands([])

    def seed_for(self, seat: int, earlier_holders: int) -> int:
        """Derive a bot's seed. Each holder of a seat gets its own, or one could learn the next bot's."""
        label = f"seat {seat}" + f" after {earlier_holders}" * (earlier_holders > 0)
        digest = hmac.digest(str(self.seed).encode(), label.encode(), "sha256")
        return int.from_bytes(digest[:8], "little") >> 11  # 53 bits fit a JavaScript number

    @property
    def decided_by_forfeit(self) -> bool:
        return bool(self.forfeits) and len(self.spec.seats_by_team(self.settings.seats)) - len(self.forfeits) <= 1

    def team_of(self, seat: int) -> int:
        return self.spec.team_of(seat, self.settings.seats)

    def state_hash(self) -> str:
        return state_digest(self.game).hex()

    def attach(self, link: Link, seats: Sequence[int], *, resuming: bool, as_json: bool, now: float) -> Feed:
        """Open a feed, which is a spectator's if it has no seats. One that is resuming is still owed its events."""
        viewers = tuple(seats) or (SPECTATOR,)
        cursors = self._departed[viewers] if resuming else (self.game.marks(seat_array(viewers)).tobytes(),) * 2
        to_text = partial(_as_json, codec_for(self.spec.schema)) if as_json else None
        decoder = self._arrays.command_decoder(len(viewers))
        self.feeds.append(feed := Feed(link, viewers, *cursors, to_text, decoder, now, self.names))
        return feed

    def detach(self, feed: Feed) -> None:
        self.feeds.remove(feed)
        self._broadcast = None
        if not feed.spectating:
            self._departed[feed.viewers] = feed.sent, feed.acknowledged
            self._inputs.release(feed.viewers)

    def receive(self, feed: Feed, message: pb.Commands, may_repeat: bool) -> None:
        if feed.spectating and (message.commands or message.commands_json or message.debug):
            raise SessionError(ErrorCode.NOT_ALLOWED, "a spectator may only acknowledge frames")
        commands, debug = self._legal_commands(feed, message), message.debug
        if debug:
            _check_debug(feed, debug)
        feed.acknowledge(message.tick, may_repeat)
        if commands:
            self._inputs.submit(feed.viewers, commands, message.tick, self.game.tick)
        for watcher in self.watchers if debug else ():
            for seat, note in zip(feed.viewers, debug, strict=True):
                if note:
                    watcher.noted(self, seat, message.tick, note)

    def advance(self, ticks: int) -> None:
        before = self.game.tick
        commands = self._inputs.take(before)
        self.game.step(self._decode_commands(commands), ticks)
        for watcher in self.watchers:
            watcher.stepped(self, commands, self.game.tick - before)

    def show(self, feeds: Sequence[Feed]) -> None:
        """Send this tick's frame on each feed that has room for it. The last goes to all, since no later one will."""
        due = []
        for feed in feeds:
            if feed.has_room(self._window) or self.game.finished:
                due.append(feed)
            else:
                feed.skipped += 1
                self.stats.skipped += len(feed.viewers)
        if due:
            self._send(due)

    def _send(self, feeds: list[Feed]) -> None:
        if self._broadcast is None or self._broadcast.feeds != feeds:
            self._broadcast = Broadcast(self.game, self._arrays, feeds)
        snapshots = self._broadcast.show(self.game.tick, self._inputs.last_command)
        self.stats.snapshots += len(snapshots)
        self.stats.snapshot_bytes += sum(map(len, snapshots))
        for watcher in self.watchers:
            watcher.showed(self, self._broadcast, snapshots)

    def _legal_commands(self, feed: Feed, message: pb.Commands) -> list[bytes]:
        binary, texts = message.commands, message.commands_json
        if not binary and not texts:
            return []
        given, other = (texts, binary) if feed.as_json else (binary, texts)
        if other or len(given) != len(feed.viewers):
            field = "commands_json" if feed.as_json else "commands"
            raise SessionError(
                ErrorCode.BAD_COMMAND, f"send {len(feed.viewers)} in `{field}`, one for each seat, or none"
            )
        try:
            commands = [command_bytes_from_json(text, self.spec.schema) for text in texts] if texts else binary[:]
            feed.decode_commands(commands)
        except (DecodeError, EncodeError) as error:
            raise SessionError(ErrorCode.BAD_COMMAND, str(error)) from None
        return commands


def _as_json(codec: Codec, snapshot: bytes) -> str:
    return to_json(codec.decode(snapshot))


def _check_debug(feed: Feed, debug: Sequence[bytes]) -> None:
    if len(debug) != len(feed.viewers):
        raise SessionError(ErrorCode.BAD_MESSAGE, f"send {len(feed.viewers)} in `debug`, one for each seat, or none")
    if max(map(len, debug)) > MAX_DEBUG_BYTES:
        raise SessionError(ErrorCode.TOO_LARGE, f"a seat's debug bytes are over {MAX_DEBUG_BYTES}")
