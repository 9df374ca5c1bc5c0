"""Many matches and their episodes. The three environments are thin shells around this."""

import copy
import operator
import secrets
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from fusewire.files.documents import checked
from fusewire.games.defusal import SPEC, codes, state
from fusewire.games.defusal.game import key_for
from fusewire.games.defusal.kernels import step, view
from fusewire.protocol import FusewireError
from fusewire.protocol.rows import Rows, idle_commands, snapshot_dtype
from fusewire.training import kernels, records
from fusewire.training.actions import KNOWN_CONTROLS, Floats, Stick
from fusewire.training.interface import Interface
from fusewire.training.kernels import Numbers
from fusewire.training.options import Options
from fusewire.training.rewards import DEEDS, Transition, weights_of
from fusewire.training.seating import seating_for
from fusewire.training.stages import Stage, stages_for
from fusewire.training.threads import CORES, share_out

if TYPE_CHECKING:
    from fusewire.training.bots import MatchBots

_LEAST_SEATS_A_PIECE = 80  # waking a thread for fewer costs more than it saves
_PIECES_A_THREAD = 4
_ROW = snapshot_dtype(SPEC.schema)
Piece = tuple[int, Numbers]  # a stage, and some of its matches


class Stepped(NamedTuple):
    """`standings` has one entry for each match, and the rest a row for each learner."""

    observations: Floats
    rewards: Floats
    standings: NDArray[np.uint8]
    deeds: NDArray[Any]


class Arrays(NamedTuple):
    """All that changes, with a row for each match."""

    matches: NDArray[Any]
    progress: NDArray[Any]
    commands: Rows
    read: Numbers  # each seat's marks
    shown: Numbers
    minds: NDArray[Any]


@dataclass(frozen=True)
class Saved:
    """Some matches as they stood. It can be pickled, and restored any number of times."""

    arrays: Arrays
    bots: "list[MatchBots | int | None]"
    kinds: list[object]  # what a match must have in common with each to take its place


class Batch:
    def __init__(self, given: Mapping[str, Any], *, one_match: bool = False, one_seat: bool = False) -> None:
        self.options = options = checked(Options, given, "training option ")
        if one_match and options.matches > 1:
            raise FusewireError("this environment is one match: leave out `matches`, or use vector_env")
        self.stages = stages_for(options)
        self.count, self.seats = options.matches, self.stages[0].seats
        self.interface = _interface_for(options, self.stages[0])
        self.seating = seating_for(options, self.stages[0], alone=one_seat)
        self._bot_seats = [seat for team in self.seating.bots for seat in team.seats]
        self.rows = self.count * len(self.seating.learners)
        self._threads = min(options.threads or CORES, CORES)
        # The frozen policies' rows follow the learners'.
        self._groups = [self.seating.learners, *(seats for _, seats in self.seating.frozen)]
        self._lines = self.count * sum(map(len, self._groups))
        self._terms = [self._terms_for(stage) for stage in self.stages]
        self.limit_steps(options.max_steps)
        columns, weights = self.interface.columns, np.array(weights_of(options.reward), np.float32)
        self._fixed = np.arange(self.seats), self.interface.control_numbers, columns.runs(), columns.scales, weights
        self._width, self._scripted = len(columns), np.array(self.seating.scripted, np.int64)
        self.arrays = _blank_arrays(self.count, self.seats)
        # Until a match's bots are seated, its entry is the seed that a reset gave it, if any.
        self._bots: list[MatchBots | int | None] = [None] * self.count
        self._pieces = self._split(np.arange(self.count))
        self._seen = np.zeros((self._lines, self._width), np.float32)  # for frozen policies and a reward function
        self._sticks = np.empty((self.count, len(self._scripted), len(KNOWN_CONTROLS)), np.float32)
        self._started = False

    def stage_of(self, match: int) -> Stage:
        return self.stages[match % len(self.stages)]

    def limit_steps(self, most: int | None) -> None:
        for terms in self._terms:
            terms["max_steps"] = most or np.iinfo(np.int64).max

    def reset(
        self,
        seed: int | None,
        chance: np.random.Generator | None,
        only: Numbers | None = None,
        latest: Floats | None = None,
    ) -> Floats:
        """Match i is the server's match with the seed plus i. With no seed, one that is between rounds goes on.

        An environment that was never seeded has no `chance`, which its pickled copies would share.
        To reset `only` some matches, give the `latest` observations, which the others keep. Any that has ended then
        goes on as it would by itself.
        """
        progress, chosen = self.arrays.progress, np.arange(self.count) if only is None else only
        due = progress["due"][chosen]
        goes_on = due == records.NEXT_ROUND if only is None else due != records.PLAY
        new = chosen[~goes_on | (seed is not None)]
        first = seed if seed is not None else int(chance.integers(2**63)) if chance else secrets.randbits(63)
        if self._bot_seats:
            self.dismiss_bots(new.tolist())
            for match in new.tolist():
                self._bots[match] = first + match
        progress["due"][new] = records.NEW_MATCH
        progress["key"][new] = np.array([key_for(first + match) for match in new.tolist()]).reshape(-1, 4)
        self._started = True
        return self.restart(chosen, np.empty((self.rows, self._width), np.float32) if latest is None else latest)

    def restart(self, ended: Numbers, observations: Floats) -> Floats:
        """Begin the next episode of these matches, and put its first observations in their rows."""
        seen = self._seen if self.seating.frozen else observations
        self._run(self._split(ended), np.zeros((self._lines, len(self.interface.controls)), np.float32), seen)
        if self.seating.frozen:
            lines = self.lines_of(ended)
            observations[lines] = seen[lines]
        elif callable(self.options.reward):
            self._seen = seen.copy()
        return observations

    def step(self, actions: ArrayLike) -> Stepped:
        """A match whose episode has ended begins its next instead."""
        self.check_started()
        given = self.interface.checked(actions, self.rows)
        if self.seating.frozen:
            given = np.concatenate([given, *self._frozen_actions()])
        for match in self._bot_matches(np.arange(self.count), records.PLAY):
            self._ask_bots(match)
        reward, before, seen = self.options.reward, self._seen, np.empty((self._lines, self._width), np.float32)
        playing = self.arrays.progress["due"] == records.PLAY if callable(reward) else None
        stepped = self._run(self._pieces, given, seen, advising=bool(self.seating.scripted))
        if callable(reward) or self.seating.frozen:
            self._seen = seen.copy()  # the caller may write to its own
        if callable(reward):
            transition = Transition(stepped.deeds, before[: self.rows], stepped.observations, self.interface)
            stepped.rewards[:] = np.where(self.by_row(playing), self._checked_rewards(reward(transition)), 0)
        return stepped

    def by_row(self, by_match: Any) -> NDArray[Any]:
        return np.repeat(by_match, len(self.seating.learners))

    def lines_of(self, matches: Numbers) -> Numbers:
        """The learners' rows."""
        return np.arange(self.rows).reshape(self.count, -1)[matches].ravel()

    def successes(self, deeds: NDArray[Any]) -> NDArray[np.bool_]:
        return np.asarray(deeds["won_match" if self.options.episode == "match" else "won"], np.bool_)

    def scripted_actions(self) -> NDArray[Any]:
        self.check_started()
        seats, marks = np.array(self.seating.learners, np.int64), self.arrays.shown.copy()
        sticks = np.empty((self.count, len(seats), len(KNOWN_CONTROLS)), np.float32)
        self.for_each_piece(lambda piece: self._advise(piece, seats, marks, sticks))
        return self.interface.actions_for(sticks.reshape(self.rows, -1))

    def for_each_piece(self, work: Callable[[Piece], None]) -> None:
        share_out(work, self._pieces, self._threads)

    def save(self, matches: ArrayLike | None) -> Saved:
        self.check_started()
        chosen = self.numbers(matches)
        try:
            bots = [copy.deepcopy(self._bots[match]) for match in chosen]
        except TypeError as error:
            problem = f"a bot in the match cannot be copied ({error}), as none can that has used a Navigator"
            raise FusewireError(f"{problem}: save before the first step, or play against `scripted`") from None
        return Saved(Arrays(*(array[chosen] for array in self.arrays)), bots, [self._kind(each) for each in chosen])

    def restore(self, saved: Saved, matches: ArrayLike | None) -> Floats:
        chosen = self.numbers(matches)
        if matches is not None:
            self.check_started()
        if not isinstance(saved, Saved) or len(saved.kinds) not in (1, len(chosen)):
            raise FusewireError(f"restore needs what `save` gave for one match, or for as many as {len(chosen)}")
        sources = list(enumerate(np.arange(len(chosen)) % len(saved.kinds)))
        if any(saved.kinds[source] != self._kind(chosen[place]) for place, source in sources):
            raise FusewireError("this was saved with another map, scenario, seating or release: use the same options")
        for array, kept in zip(self.arrays, saved.arrays, strict=True):
            array[chosen] = kept
        for place, source in sources:
            self._bots[chosen[place]] = copy.deepcopy(saved.bots[source])
        self._started = True
        self._seen = np.concatenate([self._observe_again(seats) for seats in self._groups])
        return self._seen[: self.rows].copy()

    def numbers(self, matches: Any) -> Numbers:
        try:
            chosen = range(self.count) if matches is None else np.atleast_1d(matches)
            return np.array([range(self.count)[operator.index(match)] for match in chosen], np.int64)
        except (TypeError, IndexError):
            raise FusewireError(f"{matches!r} names no match: they run from 0 to {self.count - 1}") from None

    def dismiss_bots(self, matches: Iterable[int]) -> None:
        """These matches go no further. As in a room, bots see the last snapshot of one that has finished."""
        for match in matches:
            bots = self._bots[match]
            if bots is not None and not isinstance(bots, int):
                if self.arrays.matches["phase"][match] == codes.FINISHED:
                    self._ask_bots(match)
                self._bots[match] = None
                bots.end(self.stage_of(match), self.arrays.matches[match : match + 1])

    def check_started(self) -> None:
        if not self._started:
            raise FusewireError("no episode has begun: call reset() first")

    def _terms_for(self, stage: Stage) -> NDArray[Any]:
        terms, first = np.zeros(1, records.TERMS), 0
        terms["step"], terms["ending"], terms["tested"] = stage.step, stage.ending, stage.tested
        terms["discrete"] = self.interface.discrete
        terms["by_bot"][0, self._bot_seats] = 1
        for seats in self._groups:
            terms["first"][0, seats], terms["stride"][0, seats] = first + np.arange(len(seats)), len(seats)
            first += self.count * len(seats)
        return terms

    def _split(self, matches: Numbers) -> list[Piece]:
        most = self._threads * _PIECES_A_THREAD if self._threads > 1 else 1
        size = max(-(-len(matches) // most), _LEAST_SEATS_A_PIECE // self.seats)
        staged = [(stage, matches[matches % len(self.stages) == stage]) for stage in range(len(self.stages))]
        return [(stage, some[start : start + size]) for stage, some in staged for start in range(0, len(some), size)]

    def _run(self, pieces: list[Piece], given: Floats, seen: Floats, *, advising: bool = False) -> Stepped:
        deeds, rewards = np.zeros(self._lines, DEEDS), np.empty(self._lines, np.float32)
        standings, arrays = np.zeros(self.count, np.uint8), self.arrays[:5]
        for _, chosen in pieces:
            for match in self._bot_matches(chosen, records.NEXT_ROUND):
                self._play_pause(match)

        def work(piece: Piece) -> None:
            stage, chosen = self.stages[piece[0]], piece[1]
            if advising:
                self._advise(piece, self._scripted, self.arrays.read, self._sticks)
            inputs: tuple[Any, ...] = *arrays, *stage.ground, stage.starts, self._terms[piece[0]], *self._fixed
            inputs += given, seen, deeds, rewards, standings, *_working_space()
            kernels.play(chosen, *inputs)

        share_out(work, pieces, self._threads)
        for _, chosen in pieces:
            self.dismiss_bots(self._bot_matches(chosen, records.NEW_MATCH))
        return Stepped(seen[: self.rows], rewards[: self.rows], standings, deeds[: self.rows])

    def _advise(self, piece: Piece, seats: Numbers, marks: Numbers, sticks: Floats) -> None:
        stage, (matches, progress, commands, _, _, minds) = self.stages[piece[0]], self.arrays
        mine = matches, progress, commands, marks, minds
        kernels.advise(
            piece[1],
            *mine,
            *stage.ground,
            stage.routes,
            seats,
            self.seating.script_skill,
            sticks,
            *_working_space(),
            marks[0, :1].copy(),
        )

    def _frozen_actions(self) -> list[Floats]:
        actions, first = [], self.rows
        for policy, seats in self.seating.frozen:
            rows = self.count * len(seats)
            actions.append(self.interface.checked(policy(self._seen[first : first + rows]), rows))
            first += rows
        return actions

    def _bot_matches(self, matches: Numbers, due: int) -> list[int]:
        """Those of these matches that have bots and are due for this."""
        return matches[self.arrays.progress["due"][matches] == due].tolist() if self._bot_seats else []

    def _ask_bots(self, match: int) -> None:
        from fusewire.training.bots import MatchBots  # it loads the server, which most training never needs

        bots, seats = self._bots[match], self._bot_seats
        if not isinstance(bots, MatchBots):
            low, high = self.arrays.progress["salts"][match].tolist()
            seed = high << 32 | low if bots is None else bots
            bots = self._bots[match] = MatchBots(self.seating.bots, self.stage_of(match), seed)
        rows, self.arrays.read[match, seats] = self._view(match, seats, self.arrays.read)
        self.arrays.commands[match, seats] = bots.answer(rows)

    def _play_pause(self, match: int) -> None:
        """Bots decide between rounds too, while the others stand still. The last step is left to the kernel."""
        stage, one = self.stage_of(match), slice(match, match + 1)
        self.arrays.commands[match] = idle_commands(SPEC.schema, self.seats)
        self._ask_bots(match)
        while self.arrays.matches["clock"][match] > stage.step:
            step(self.arrays.matches[one], *stage.ground[:2], self.arrays.commands[one], stage.step)
            self._ask_bots(match)

    def _view(self, match: int, seats: Sequence[int], marks: Numbers) -> tuple[Rows, Numbers]:
        """Snapshots, and the marks that follow them."""
        rows, sent = np.empty(len(seats), _ROW), marks[match, seats]
        one = self.arrays.matches[match : match + 1]
        view(one, *self.stage_of(match).ground, np.array(seats, np.int64), sent, sent.copy(), rows)
        return rows, sent

    def _observe_again(self, seats: Sequence[int]) -> Floats:
        views = (self._view(match, seats, self.arrays.shown)[0] for match in range(self.count))
        return np.concatenate([self.interface.columns.from_rows(rows) for rows in views])

    def _checked_rewards(self, rewards: ArrayLike) -> ArrayLike:
        if np.shape(rewards) != (self.rows,) or not np.isfinite(rewards).all():
            raise FusewireError(f"`reward` must return {self.rows} finite numbers, one for each row, not {rewards!r}")
        return rewards

    def _kind(self, match: int) -> object:
        return self.stage_of(match).identity, self._groups, self.seating.scripted, self._bot_seats


def _interface_for(options: Options, stage: Stage) -> Interface:
    if options.max_seats is not None and options.max_seats < stage.seats:
        raise FusewireError(f"`max_seats` is below the {stage.seats} that play: raise it, or leave it out")
    chosen = options.model_dump(include={"blocks", "controls", "discrete", "episode"})
    return Interface(step=stage.step, max_seats=options.max_seats or stage.seats, **chosen)


def _working_space() -> tuple[Stick, Rows]:
    return np.zeros(len(KNOWN_CONTROLS)), np.empty(1, _ROW)


def _blank_arrays(count: int, seats: int) -> Arrays:
    marks = np.zeros((count, seats, 1), state.MARK).view(np.int64)
    commands = idle_commands(SPEC.schema, count * seats).reshape(count, seats)
    minds = np.zeros((count, seats), records.MIND)
    return Arrays(np.zeros(count, state.MATCH), np.zeros(count, records.PROGRESS), commands, marks, marks.copy(), minds)
