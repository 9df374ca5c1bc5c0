"""The peers' side of training_speed.py, which runs this in their own environment.

For each line on standard input, such as `smax 256`, it times that case once and prints agent-steps a second.
So the caller can take turns with it, and each case is compiled only once.
"""

import functools
import multiprocessing
import os
import sys
import time

import numpy as np

CORES = len(os.sched_getaffinity(0))
SECONDS = 1.0
SCANNED_STEPS = 25
# JAX gives a small program one thread, so each core becomes a device.
os.environ["XLA_FLAGS"] = f"--xla_force_host_platform_device_count={CORES}"
# It takes a quarter of a minute to compile each batch size, so later runs reuse that.
os.environ["JAX_COMPILATION_CACHE_DIR"] = f"{sys.prefix}/jax-cache"


@functools.cache
def smax(batch):
    """5v5 with 8 world steps a step, `batch` matches on each core: vmap inside scan inside pmap."""
    import jax
    from jaxmarl.environments.smax import SMAX

    env = SMAX(num_allies=5, num_enemies=5, world_steps_per_env_step=8)
    choices = env.action_space(env.agents[0]).n
    actions = np.random.default_rng(0).integers(choices, size=(CORES, SCANNED_STEPS, env.num_agents, batch))
    keys = jax.random.split(jax.random.PRNGKey(0), (CORES, SCANNED_STEPS, batch))

    def step(carried, given):
        # What a learner reads is carried on, or XLA would not compute it. The critic's state is left out.
        seen, state, rewards, _, _ = jax.vmap(env.step)(
            given[0], carried[1], dict(zip(env.agents, given[1], strict=True))
        )
        return ([seen[agent] for agent in env.agents], state), rewards

    run = jax.pmap(lambda carried, given: jax.lax.scan(step, carried, given))
    seen, state = jax.pmap(jax.vmap(env.reset))(keys[:, 0])
    carried, given = ([seen[agent] for agent in env.agents], state), jax.pmap(lambda each: each)((keys, actions))

    def advance():
        nonlocal carried
        carried, _ = jax.block_until_ready(run(carried, given))
        return CORES * SCANNED_STEPS * batch * env.num_agents

    return advance


@functools.cache
def magent2(map_size):
    """Battle through its PettingZoo API. The map's size sets the number of agents: 16 gives 12, and 45 gives 162."""
    from magent2.environments import battle_v4

    env = battle_v4.parallel_env(map_size=map_size)
    env.reset(seed=0)
    agents = env.possible_agents
    drawn = np.random.default_rng(0).integers(env.action_space(agents[0]).n, size=(50, len(agents)))
    steps = [dict(zip(agents, actions, strict=True)) for actions in drawn.tolist()]

    def advance():
        done = 0
        for actions in steps:
            if not env.agents:
                env.reset()
            done += len(env.agents)
            env.step(actions)
        return done

    return advance


def rate(advance):
    advance()
    advance()
    done, began = 0, time.perf_counter()
    while (spent := time.perf_counter() - began) < SECONDS:
        done += advance()
    return done / spent


def magent2_rate(map_size):
    return rate(magent2(map_size))


def magent2_on_every_core(map_size):
    with multiprocessing.get_context("spawn").Pool(CORES) as pool:
        return sum(pool.map(magent2_rate, [map_size] * CORES, chunksize=1))


CASES = {
    "smax": lambda batch: rate(smax(batch)),
    "magent2": magent2_rate,
    "magent2_on_every_core": magent2_on_every_core,
}

if __name__ == "__main__":
    with os.fdopen(os.dup(1), "w") as answers:
        os.dup2(2, 1)  # JaxMARL prints as it loads
        for line in sys.stdin:
            name, size = line.split()
            print(CASES[name](int(size)), file=answers, flush=True)
