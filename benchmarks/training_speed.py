"""Times `vector_env` and `parallel_env` beside JaxMARL's SMAX and MAgent2, or with --scale, at other sizes.

Our players are the scripted opponent in every seat. Its actions are recorded first, and replayed from the same seed
while the clock runs, so that the environment alone is timed, as the peers' is.
"""

import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

import numpy as np
from large_map import large_map
from table import case, race, report

from fusewire.training import parallel_env, vector_env

HERE = Path(__file__).parent
PEERS = HERE.parent / ".venv-bench/bin/python"
UNIT = "agent-steps/s"
TURNS = 3  # each side's best counts
TICKS = 6_400  # a few rounds
MATCHES = 256
SMAX_BATCHES = (8, 16, 32)  # for each core. Both smaller and larger are slower.


def record(env, steps):
    """The script's actions, and proof that they are play: what the players did, for each 1,000 agent-steps."""
    read, actions, did = env.interface.read, [], np.zeros(4)
    seen = env.reset(seed=1)[0]
    for _ in range(steps):
        actions.append(env.scripted_actions())
        before, seen = seen, env.step(actions[-1])[0]
        living = read(seen, "me.health") > 0
        moving = living & (np.hypot(read(seen, "me.vx"), read(seen, "me.vy")) > 0)
        spent = sum(read(before, name) - read(seen, name) for name in ("me.pistol_ammo", "me.rifle_ammo"))
        killed = ~living & (read(before, "me.health") > 0)
        did += [
            living.sum(),
            moving.sum(),
            spent[living & (read(seen, "match.phase") == 1)].clip(0).sum(),
            killed.sum(),
        ]
    assert did.all(), "the workload is not a fight"
    return actions, dict(zip(("alive", "moving", "shots", "kills"), 1_000 * did / steps / env.num_envs, strict=True))


def vector_rate(env, actions):
    env.reset(seed=1)
    began = time.perf_counter()
    for each in actions:
        env.step(each)
    return len(actions) * env.num_envs / (time.perf_counter() - began)


def parallel_rate(env, actions):
    env.reset(seed=1)
    began = time.perf_counter()
    for each in actions:
        if env.agents:
            env.step(each)
        else:
            env.reset()  # where the vector that recorded these spent a step
    return len(actions) * env.max_num_agents / (time.perf_counter() - began)


def races():
    if not PEERS.exists():
        sys.exit("the peers are not installed: run `make .venv-bench/.ready`")
    lone, workloads = parallel_env(), {}
    for ground in ("kiln", "generated:3"):
        vector = vector_env(MATCHES, step=8, map=ground)
        random = np.random.default_rng(0).uniform(-1, 1, (40, *vector.action_space.shape)).astype(np.float32)
        workloads[f"{ground}, scripted actions"] = vector, record(vector, TICKS // 8)[0]
        workloads[f"{ground}, random actions"] = vector, [*random] * 20
    by_agent = [dict(zip(lone.possible_agents, each, strict=True)) for each in record(vector_env(1), 2 * TICKS)[0]]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([PEERS, HERE / "training_peers.py"], **pipes) as peers:

        def peer(name):
            print(name, file=peers.stdin, flush=True)
            return float(peers.stdout.readline())

        timers = [
            lambda: max(peer(f"smax {batch}") for batch in SMAX_BATCHES),
            lambda: peer("magent2_on_every_core 45"),
            lambda: parallel_rate(lone, by_agent),
            lambda: peer("magent2 16"),
            *(partial(vector_rate, *each) for each in workloads.values()),
        ]
        smax, battle, ours_alone, skirmish, *ours = np.max([[each() for each in timers] for _ in range(TURNS)], axis=0)
    paths = [f"`vector_env`, 5v5, 8 ticks a step: {name}" for name in workloads]
    yield from (race(path, rate, "JaxMARL SMAX 5v5", smax, UNIT) for path, rate in zip(paths, ours, strict=True))
    yield race(paths[0], ours[0], "MAgent2 battle, 162 agents, a process for each core", battle, UNIT)
    yield race("`parallel_env`, one 5v5 match, 4 ticks a step", ours_alone, "MAgent2 battle, 12 agents", skirmish, UNIT)


def measured(name, matches, ticks=TICKS // 2, **options):
    env = vector_env(matches, step=8, **options)
    actions, did = record(env, ticks // 8)
    return case(f"`vector_env`, {name}", max(vector_rate(env, actions) for _ in range(2)), UNIT), did


def start_up(matches, name):
    """In a new process: seconds from the first import to the end of the first step, and the most memory used, in MB."""
    source = f"import training_speed; training_speed.first_step({matches}, {name!r})"
    began = time.perf_counter()
    megabytes = subprocess.run([sys.executable, "-c", source], cwd=HERE, stdout=subprocess.PIPE, check=True).stdout
    return time.perf_counter() - began, float(megabytes)


def first_step(matches, name):
    env = vector_env(matches, map=name)
    env.reset()
    env.step(np.zeros((env.num_envs, len(env.interface.controls)), np.float32))
    # Not ru_maxrss, which a child inherits from its parent.
    print(int(Path("/proc/self/status").read_text().split("VmHWM:")[1].split()[0]) / 1024)


def scale():
    for matches in (1, 16, MATCHES, 4_096):
        name = f"{matches:,} 5v5 match{'es' * (matches > 1)}"
        row, did = measured(name, matches, ticks=TICKS if matches <= MATCHES else TICKS // 4)
        yield row
        if matches == MATCHES:
            yield from (case(f"`vector_env`, {name}: {what}", did[what], "in 1,000 agent-steps") for what in did)
        seconds, megabytes = start_up(matches, "kiln")
        yield case(f"`vector_env`, {name}: the whole process", megabytes, "MB")
        yield case(f"`vector_env`, {name}: a process that takes one step", seconds, "s")
    for seats in (2, 16):
        yield measured(f"{MATCHES} {seats // 2}v{seats // 2} matches", MATCHES, seats=seats)[0]
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder, "large.toml")).write_text(large_map())
        yield measured("64 matches on a 512-cell map", 64, ticks=TICKS, map=path)[0]
        yield case("`vector_env`, a 512-cell map: a process that takes one step", start_up(1, str(path))[0], "s")
    env = vector_env(MATCHES, step=8)
    actions_of_all = record(env, 400)[0]
    whole = max(vector_rate(env, actions_of_all) for _ in range(TURNS)) / env.num_envs
    for name, options in {
        "against the script": {"opponent": "scripted"},
        'with `blocks=("me",)`': {"blocks": ("me",)},
    }.items():
        env = vector_env(MATCHES, step=8, **options)
        actions = record(env, 400)[0] if "opponent" in options else actions_of_all
        rate = max(vector_rate(env, actions) for _ in range(TURNS)) / env.num_envs
        yield case(f"`vector_env`, {MATCHES} matches {name}: a step's time", whole / rate, "times the plain one's")


if __name__ == "__main__":
    report(scale() if "--scale" in sys.argv else races())
