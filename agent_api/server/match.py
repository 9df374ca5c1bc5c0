"""One match as the server holds it: commands in, ticks, and frames out. `pacing` decides when."""

import hashlib
import hmac
from collections.abc import Sequence
from pkgutil import resolve_name

import numpy as np

from fusewire.agent_api.server.feed import Feed, Link, seat_array
from fusewire.agent_api.server.inputs import Inputs
from fusewire.agent_api.server.limits import MAX_SPECTATORS
from fusewire.agent_api.server.stats import Stats
from fusewire.agent_api.v1 import agent_pb2 as pb
from fusewire.codec import codec_for
from fusewire.codec.arrays import array_codec_for
from fusewire.codec.json_form import command_bytes_from_json, to_json
from fusewire.protocol import DecodeError, EncodeError, ErrorCode, Game, GameSpec, MatchSettings, SessionError
from fusewire.protocol.game import SPECTATOR, Marks
from fusewire.protocol.rows import NONE, Rows
from fusewire.protocol.session import IN_FLIGHT_SECONDS, MAX_DEBUG_BYTES


class Watcher:
    """Hears what happens in a room's matches. It is called on the tick loop, so it must not wait."""

    def started(self, match: "Match") -> None:
        """Before the first frame."""

    def stepped(self, match: "Match", commands: Rows, ticks: int) -> None:
        """After the game took these rows, which change once this returns."""

    def showed(self, match: "Match", seats: Sequence[int], snapshots: Sequence[bytes], marks: Marks) -> None:
        """After these were sent, each made from its row of marks: sent, then acknowledged."""

    def noted(self, match: "Match", seat: int, tick: int, debug: bytes) -> None:
        """When a seat sends debug bytes with its answer to a tick."""

    def ended(self, match: "Match") -> None:
        """After the last tick, or when the match is abandoned."""


class Match:
    def __init__(
        self, spec: GameSpec, settings: MatchSettings, seed: int, step: int, stats: Stats, watchers: Sequence[Watcher]
    ) -> None:
        self.spec, self.settings, self.seed, self.step, self.stats = spec, settings, seed, step, stats
        self.watchers = watchers
        self.game: Game = resolve_name(spec.create)(settings, seed)
        self.feeds: list[Feed] = []
        self.names: dict[int, str] = {}  # by seat, of its latest player
        self._arrays = array_codec_for(spec.schema)
        self._inputs = Inputs(spec.schema, settings.seats)
        self._window = max(round(IN_FLIGHT_SECONDS * spec.tick_rate / step), 1)
        # A slot for each seat, then some for spectators.
        self._viewers = seat_array([*range(settings.seats), *[SPECTATOR] * MAX_SPECTATORS])
        self._sent = self.game.marks(self._viewers)
        self._acknowledged = self._sent.copy()
        self._rows = np.zeros(len(self._viewers), self._arrays.snapshot_dtype)
        self._last_command = np.full(len(self._viewers), NONE, np.int32)
        self._warm_up()

    def _warm_up(self) -> None:
        """Compile now whatever a tick would, so that no deadline is spent on it."""
        self.game.view(self._viewers[:1], self._sent[:1].copy(), self._acknowledged[:1], self._rows[:1])
        self._arrays.encode(self._rows[:1])
        self._arrays.decode_commands([])

    def seed_for(self, seat: int) -> int:
        digest = hmac.digest(str(self.seed).encode(), f"seat {seat}".encode(), "sha256")
        return int.from_bytes(digest[:8], "little") >> 11  # 53 bits fit a JavaScript number

    def state_hash(self) -> str:
        return hashlib.sha256(self.game.save()).hexdigest()

    def attach(self, link: Link, seats: Sequence[int], *, resuming: bool, as_json: bool, now: float) -> Feed:
        """With no seats, a spectator. One that is resuming is still owed its events."""
        used = {int(feed.slots[0]) for feed in self.feeds}
        slots = seat_array(seats or [min(set(range(self.settings.seats, len(self._viewers))) - used)])
        feed = Feed(link, self._viewers[slots], slots, as_json, now)
        if not resuming:
            self._sent[slots] = self._acknowledged[slots] = self.game.marks(feed.viewers)
        self.feeds.append(feed)
        return feed

    def detach(self, feed: Feed) -> None:
        self.feeds.remove(feed)
        if not feed.spectating:
            self._inputs.release(feed.slots)

    def receive(self, feed: Feed, message: pb.Commands, may_repeat: bool) -> None:
        commands = self._decode(feed, message)
        if message.debug:
            _check_debug(feed, message.debug)
        marks = feed.acknowledge(message.tick, may_repeat)
        if marks is not None:
            self._acknowledged[feed.slots] = marks
        if commands is not None:
            self._inputs.submit(feed.slots, commands, message.tick, self.game.tick)
        if message.debug:
            self._note(feed, message)

    def _note(self, feed: Feed, message: pb.Commands) -> None:
        for seat, debug in zip(feed.viewers.tolist(), message.debug, strict=True):
            for watcher in self.watchers if debug else ():
                watcher.noted(self, seat, message.tick, debug)

    def advance(self, ticks: int) -> None:
        before = self.game.tick
        commands = self._inputs.take(before)
        self.game.step(commands, ticks)
        self._last_command[: len(commands)] = self._inputs.last_command
        for watcher in self.watchers:
            watcher.stepped(self, commands, self.game.tick - before)

    def show(self, feeds: Sequence[Feed]) -> None:
        """Send this tick's frame on each feed that has room for it."""
        due = []
        for feed in feeds:
            if feed.has_room(self._window):
                due.append(feed)
            else:
                feed.skipped += 1
                self.stats.skipped += len(feed.slots)
        if due:
            self._send(due)

    def _send(self, feeds: Sequence[Feed]) -> None:
        slots = np.concatenate([feed.slots for feed in feeds])
        viewers, sent, rows = self._viewers[slots], self._sent[slots], self._rows[: len(slots)]
        acknowledged = self._acknowledged[slots]
        marks = np.concatenate((sent, acknowledged), axis=1) if self.watchers else sent
        self.game.view(viewers, sent, acknowledged, rows)
        self._sent[slots], rows["last_command"] = sent, self._last_command[slots]
        snapshots, tick, start = self._arrays.encode(rows), self.game.tick, 0
        for feed in feeds:
            end = start + len(feed.slots)
            response = pb.PlayResponse()
            frame = response.frame
            frame.tick, frame.skipped = tick, feed.skipped
            if feed.as_json:
                frame.snapshots_json.extend(
                    to_json(codec_for(self.spec.schema).decode(data)) for data in snapshots[start:end]
                )
            else:
                frame.snapshots.extend(snapshots[start:end])
            feed.in_flight.append((tick, sent[start:end]))
            feed.newest_sent, feed.skipped, start = tick, 0, end
            feed.link.send(response)
        self.stats.snapshots += len(snapshots)
        self.stats.snapshot_bytes += sum(map(len, snapshots))
        for watcher in self.watchers:
            watcher.showed(self, viewers.tolist(), snapshots, marks)

    def _decode(self, feed: Feed, message: pb.Commands) -> Rows | None:
        binary, texts = message.commands, message.commands_json
        if not binary and not texts:
            return None
        if feed.spectating:
            raise SessionError(ErrorCode.NOT_ALLOWED, "a spectator may only acknowledge frames")
        given, other = (texts, binary) if feed.as_json else (binary, texts)
        if other or len(given) != len(feed.slots):
            field = "commands_json" if feed.as_json else "commands"
            raise SessionError(
                ErrorCode.BAD_COMMAND, f"send {len(feed.slots)} in `{field}`, one for each seat, or none"
            )
        try:
            data = [command_bytes_from_json(text, self.spec.schema) for text in texts] or list(binary)
            return self._arrays.decode_commands(data)
        except (DecodeError, EncodeError) as error:
            raise SessionError(ErrorCode.BAD_COMMAND, str(error)) from None


def _check_debug(feed: Feed, debug: Sequence[bytes]) -> None:
    if feed.spectating:
        raise SessionError(ErrorCode.NOT_ALLOWED, "a spectator may only acknowledge frames")
    if len(debug) != len(feed.slots):
        raise SessionError(ErrorCode.BAD_MESSAGE, f"send {len(feed.slots)} in `debug`, one for each seat, or none")
    if max(map(len, debug)) > MAX_DEBUG_BYTES:
        raise SessionError(ErrorCode.TOO_LARGE, f"a seat's debug bytes are over {MAX_DEBUG_BYTES}")
