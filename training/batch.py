"""Many matches and their episodes. The three environments are thin wrappers around this."""

import copy
import operator
import secrets
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from fusewire.files.documents import checked
from fusewire.games.defusal import SPEC, codes, tick
from fusewire.games.defusal.game import key_for
from fusewire.games.defusal.state import MATCH, MatchState, blank_states
from fusewire.games.defusal.views import BLOCK_BITS, write_views
from fusewire.jit.structs import view
from fusewire.jit.threads import CORES, Queue, share_out
from fusewire.protocol import FusewireError
from fusewire.protocol.rows import Rows, idle_commands, snapshot_dtype
from fusewire.training import kernels
from fusewire.training.actions import KNOWN_CONTROLS, Floats
from fusewire.training.interface import Interface
from fusewire.training.kernels import EPISODE, PLAN, READER, WORKSPACE, Matches, Numbers, Setting, Stepped
from fusewire.training.match_setup import MatchTemplate, seating_for, templates_for
from fusewire.training.options import Options
from fusewire.training.rewards import DEEDS, Transition, weights_of

if TYPE_CHECKING:
    from fusewire.training.bots import MatchBots

_LEAST_SEATS_A_THREAD = 120  # waking a thread for fewer costs more than it saves
_ROW = snapshot_dtype(SPEC.schema)
_NO_ROUTES = np.zeros((0, 0, 0), np.int32)
ByTemplate = list[tuple[int, Numbers]]  # each template, with some of its matches


@dataclass(frozen=True)
class Saved:
    """Some matches as they stood. It can be pickled, and restored any number of times."""

    matches: Matches
    bots: "list[MatchBots | int | None]"
    kinds: list[object]  # what a match must have in common with each to take its place


class Batch:
    def __init__(self, given: Mapping[str, Any], *, one_match: bool = False, one_seat: bool = False) -> None:
        self.options = options = checked(Options, given, "training option ")
        if one_match and options.matches > 1:
            raise FusewireError("this environment is one match: leave out `matches`, or use vector_env")
        self.templates = templates_for(options)
        self.count, self.seats = options.matches, self.templates[0].seats
        self.interface = _interface_for(options, self.templates[0])
        self.seating = seating_for(options, self.templates[0], alone=one_seat)
        self._bot_seats = [seat for team in self.seating.bots for seat in team.seats]
        self.rows = self.count * len(self.seating.learners)
        self._threads = min(options.threads or CORES, CORES)
        # The frozen policies' rows follow the learners'.
        self._groups = [self.seating.learners, *(seats for _, seats in self.seating.frozen)]
        self._lines = self.count * sum(map(len, self._groups))
        self._settings = [self._setting_for(template) for template in self.templates]
        self.limit_steps(options.max_steps)
        self._width = len(self.interface.columns)
        commands = idle_commands(SPEC.schema, self.count * self.seats).reshape(self.count, self.seats)
        readers = np.zeros(commands.shape, READER.dtype)
        self.matches = Matches(
            blank_states(self.count, self.seats), np.zeros(self.count, EPISODE.dtype), commands, readers
        )
        # Until a match's bots are seated, its entry is the seed that a reset gave it, if any.
        self._bots: list[MatchBots | int | None] = [None] * self.count
        self._every_match = np.arange(self.count)
        self._grouped = self.by_template(self._every_match)
        self._seen = np.zeros((self._lines, self._width), np.float32)  # for frozen policies and a reward function
        self._started = False

    def template_of(self, match: int) -> MatchTemplate:
        return self.templates[match % len(self.templates)]

    def state_of(self, match: int) -> MatchState:
        return view(MATCH, self.matches.states, match)

    def by_template(self, matches: Numbers) -> ByTemplate:
        count = len(self.templates)
        grouped = ((template, matches[matches % count == template]) for template in range(count))
        return [(template, some) for template, some in grouped if len(some)]

    def limit_steps(self, most: int | None) -> None:
        for setting in self._settings:
            view(PLAN, setting.plan, 0).max_steps = most or np.iinfo(np.int64).max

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
        episodes, chosen = self.matches.episodes, np.arange(self.count) if only is None else only
        due = episodes["due"][chosen]
        goes_on = due == kernels.NEXT_ROUND if only is None else due != kernels.PLAY
        new = chosen[~goes_on | (seed is not None)]
        first = seed if seed is not None else int(chance.integers(2**63)) if chance else secrets.randbits(63)
        if self._bot_seats:
            self.dismiss_bots(new.tolist())
            for match in new.tolist():
                self._bots[match] = first + match
        episodes["due"][new] = kernels.NEW_MATCH
        episodes["key"][new] = np.array([key_for(first + match) for match in new.tolist()]).reshape(-1, 4)
        self._started = True
        return self.restart(chosen, np.empty((self.rows, self._width), np.float32) if latest is None else latest)

    def restart(self, ended: Numbers, observations: Floats) -> Floats:
        """Begin the next episode of these matches, and put its first observations in their rows."""
        seen = self._seen if self.seating.frozen else observations
        self._run(self.by_template(ended), np.zeros((self._lines, len(self.interface.controls)), np.float32), seen)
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
        for match in self._bot_matches(self._every_match, kernels.PLAY):
            self._ask_bots(match)
        reward, before, seen = self.options.reward, self._seen, np.empty((self._lines, self._width), np.float32)
        playing = self.matches.episodes["due"] == kernels.PLAY if callable(reward) else None
        stepped = self._run(self._grouped, given, seen)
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
        seats = np.array(self.seating.learners, np.int64)
        sticks = np.empty((self.count, len(seats), len(KNOWN_CONTROLS)), np.float32)
        for template, chosen in self._grouped:
            setting = self._settings[template]._replace(routes=self.templates[template].routes)
            kernels.advise(chosen, self.matches, setting, seats, sticks, WORKSPACE.zeros())
        return self.interface.actions_for(sticks.reshape(self.rows, -1))

    def save(self, matches: ArrayLike | None) -> Saved:
        self.check_started()
        chosen = self.numbers(matches)
        try:
            bots = [copy.deepcopy(self._bots[match]) for match in chosen]
        except TypeError as error:
            problem = f"a bot in the match cannot be copied ({error}), as none can that has used a Navigator"
            raise FusewireError(f"{problem}: save before the first step, or play against `scripted`") from None
        return Saved(Matches(*(array[chosen] for array in self.matches)), bots, [self._kind(each) for each in chosen])

    def restore(self, saved: Saved, matches: ArrayLike | None) -> Floats:
        chosen = self.numbers(matches)
        if matches is not None:
            self.check_started()
        if not isinstance(saved, Saved) or len(saved.kinds) not in (1, len(chosen)):
            raise FusewireError(f"restore needs what `save` gave for one match, or for as many as {len(chosen)}")
        sources = list(enumerate(np.arange(len(chosen)) % len(saved.kinds)))
        if any(saved.kinds[source] != self._kind(chosen[place]) for place, source in sources):
            raise FusewireError("this was saved with another map, scenario, seating or release: use the same options")
        for array, kept in zip(self.matches, saved.matches, strict=True):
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
                if self.state_of(match).phase == codes.FINISHED:
                    self._ask_bots(match)
                self._bots[match] = None
                bots.end(self.template_of(match), self.matches.states[match])

    def check_started(self) -> None:
        if not self._started:
            raise FusewireError("no episode has begun: call reset() first")

    def _setting_for(self, template: MatchTemplate) -> Setting:
        memory, interface, seating = PLAN.zeros(), self.interface, self.seating
        plan, first = view(PLAN, memory, 0), 0
        plan.step, plan.ending, plan.tested = template.step, template.ending, template.tested
        plan.skill = seating.script_skill
        plan.scripted, plan.by_bot = _mask(seating.scripted), _mask(self._bot_seats)
        for seats in self._groups:
            plan.observed |= _mask(seats)
            for line, seat in enumerate(seats, first):
                plan.first[seat], plan.stride[seat] = line, len(seats)
            first += self.count * len(seats)
        plan.controls, plan.control_count = interface.control_numbers.tolist(), len(interface.controls)
        plan.discrete, plan.weights = interface.discrete, weights_of(self.options.reward)
        plan.wanted, plan.scales = (
            sum(BLOCK_BITS.get(name, 0) for name in interface.blocks),
            [*interface.columns.scales],
        )
        for plan.run_count, found in enumerate(interface.columns.runs(), 1):
            run = plan.runs[plan.run_count - 1]
            run.cell, run.column, run.length = found
        return Setting(template.level, template.starts, template.routes if seating.scripted else _NO_ROUTES, memory)

    def _run(self, grouped: ByTemplate, given: Floats, seen: Floats) -> Stepped:
        lines, rows = self._lines, self.rows
        out = Stepped(seen, np.empty(lines, np.float32), np.zeros(self.count, np.uint8), np.empty(lines, DEEDS))
        for template, chosen in grouped:
            for match in self._bot_matches(chosen, kernels.NEXT_ROUND):
                self._play_pause(match)
            self._play(chosen, self._settings[template], given, out)
            if self._bot_seats:
                self.dismiss_bots(self._bot_matches(chosen, kernels.NEW_MATCH))
        return out if lines == rows else Stepped(seen[:rows], out.rewards[:rows], out.standings, out.deeds[:rows])

    def _play(self, chosen: Numbers, setting: Setting, given: Floats, out: Stepped) -> None:
        def work(queue: Queue, wait: bool) -> bool:
            return kernels.play(chosen, self.matches, setting, given, out, WORKSPACE.zeros(), queue, wait)

        share_out(work, min(self._threads, len(chosen) * self.seats // _LEAST_SEATS_A_THREAD))

    def _frozen_actions(self) -> list[Floats]:
        actions, first = [], self.rows
        for policy, seats in self.seating.frozen:
            rows = self.count * len(seats)
            actions.append(self.interface.checked(policy(self._seen[first : first + rows]), rows))
            first += rows
        return actions

    def _bot_matches(self, matches: Numbers, due: int) -> list[int]:
        """Those of these matches that have bots and are due for this."""
        return matches[self.matches.episodes["due"][matches] == due].tolist() if self._bot_seats else []

    def _ask_bots(self, match: int) -> None:
        from fusewire.training.bots import MatchBots  # it loads the server, which most training never needs

        bots, seats = self._bots[match], self._bot_seats
        if not isinstance(bots, MatchBots):
            low, high = self.matches.episodes["salts"][match].tolist()
            seed = high << 32 | low if bots is None else bots
            bots = self._bots[match] = MatchBots(self.seating.bots, self.template_of(match), seed)
        rows, self.matches.readers["sent"][match, seats] = self._view(match, seats, "sent")
        self.matches.commands[match, seats] = bots.answer(rows)

    def _play_pause(self, match: int) -> None:
        """Bots decide between rounds too, while the others stand still. The last step is left to the kernel."""
        template, commands = self.template_of(match), self.matches.commands[match]
        commands[:] = idle_commands(SPEC.schema, self.seats)
        self._ask_bots(match)
        while self.state_of(match).clock > template.step:
            tick.step(self.matches.states, match, template.level, commands, template.step)
            self._ask_bots(match)

    def _view(self, match: int, seats: Sequence[int], cursor: str) -> tuple[Rows, NDArray[Any]]:
        """Return the snapshots that follow one of the seats' cursors, and the cursors that follow those."""
        rows, cursors = np.empty(len(seats), _ROW), self.matches.readers[cursor][match, seats]
        sent, level = cursors.view(np.int64).reshape(len(seats), -1), self.template_of(match).level
        write_views(self.matches.states, match, level, np.array(seats, np.int64), sent, sent.copy(), rows)
        return rows, cursors

    def _observe_again(self, seats: Sequence[int]) -> Floats:
        views = (self._view(match, seats, "shown")[0] for match in range(self.count))
        return np.concatenate([self.interface.columns.from_rows(rows) for rows in views])

    def _checked_rewards(self, rewards: ArrayLike) -> ArrayLike:
        if np.shape(rewards) != (self.rows,) or not np.isfinite(rewards).all():
            raise FusewireError(f"`reward` must return {self.rows} finite numbers, one for each row, not {rewards!r}")
        return rewards

    def _kind(self, match: int) -> object:
        return self.template_of(match).identity, self._groups, self.seating.scripted, self._bot_seats


def _interface_for(options: Options, template: MatchTemplate) -> Interface:
    if options.max_seats is not None and options.max_seats < template.seats:
        raise FusewireError(f"`max_seats` is below the {template.seats} that play: raise it, or leave it out")
    chosen = options.model_dump(include={"blocks", "controls", "discrete", "episode"})
    return Interface(step=template.step, max_seats=options.max_seats or template.seats, **chosen)


def _mask(seats: Iterable[int]) -> int:
    return sum(1 << seat for seat in seats)
