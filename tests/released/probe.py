"""A user's program, run by each Fusewire among the stored files. It prints what it reads from them, as JSON."""

import json
import shutil
import sys
from pathlib import Path
from types import SimpleNamespace

from fusewire.agent_api import Idle
from fusewire.agent_api.replay import Replay
from fusewire.codec import decode
from fusewire.matches.scenarios import Scenario
from fusewire.training import Interface, PolicyBot


def store():
    Path("default.json").write_text(Interface().to_json())
    chosen = Interface(step=8, max_seats=6, blocks=("me", "sounds", "events"), controls=("move_y",), discrete=True)
    Path("chosen.json").write_text(chosen.to_json())
    with Replay("filled.fwr") as filled:
        for path in Path("ladder/replays").iterdir():
            with Replay(path) as slim:
                if slim.opening == filled.opening:
                    shutil.copy(path, "slim.fwr")


def observed(path, snapshots):
    """What a policy with this interface is shown in the live ticks, by tick."""
    interface, seen_by_policy = Interface.load(path), {}

    class Policy(PolicyBot):
        def policy(self, observation):
            if seen.match.phase == "live":
                seen_by_policy[seen.tick] = observation.tolist()
            return [0] * len(interface.controls)

    bot = Policy()
    bot.interface, bot.briefing = interface, SimpleNamespace(step=4, seats=6)
    for seen in snapshots:
        bot.act(seen)
    return {"columns": list(interface.columns.names), "controls": interface.controls, "values": seen_by_policy}


def start_of(path):
    scenario = Scenario.load(str(path))
    report = scenario.run(Idle, Idle, seconds=0.1)
    return [(each.x, each.y, each.health) for each in (*report.players, *report.opponents)]


def read():
    with Replay("full.fwr") as replay:
        snapshots = [decode(moment.snapshot, replay.schema) for moment in replay.moments(1)]
    return {
        "enemies": [[body.seat for body in seen.enemies] for seen in snapshots],
        "interfaces": {name: observed(f"{name}.json", snapshots) for name in ("default", "chosen")},
        "scenarios": {path.stem: start_of(path) for path in sorted(Path("drills").glob("*.toml"))},
    }


if __name__ == "__main__":
    print(json.dumps(store() if sys.argv[1:] else read()))
