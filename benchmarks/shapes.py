"""The compiled engine on models of several shapes, and with a schedule for β.

``python -m benchmarks.shapes FOLDER`` also times the checkout in that folder, turn about with this
one, and compares the trajectories. It times the audit in both too.
"""

import math
import multiprocessing
import os
import statistics
import sys
import time
import zlib
from concurrent.futures import ProcessPoolExecutor
from typing import Any

# An environment, its arguments, and the number of episodes
SHAPES = [
    ("lure", (), 50_000),
    ("river_swim", (), 20_000),
    ("simplex", (50, 5, 100, 5), 512),
    ("simplex", (500, 15, 30, 20), 256),
]
AUDITS = [("lure", (), 50_000), ("river_swim", (), 5000), ("simplex", (200, 4, 8, 5), 500)]
# Each is 1 throughout, so that the run is that of a constant β and only the overhead differs.
SCHEDULES: dict[str, Any] = {
    "sqrt(log t)": lambda t, h: 1 + 0 * math.sqrt(math.log(t)),
    "a branch": lambda t, h: 1.0 if t < 1000 else min(1, t / (h + 1) ** 2),
    "called for each (t, h)": lambda t, h: 1.0 + 0 * t.bit_length(),
}
REPEATS = 9


def use(folder: str) -> None:
    sys.path.insert(0, folder)


def measure(name: str, sizes: tuple[int, ...], episodes: int, beta: Any = 1.0) -> tuple[float, int]:
    """Processor µs per episode, and a checksum of the trajectory."""
    import lsvi  # only now, so that ``use`` decides which checkout it is

    mdp, agent = getattr(lsvi.envs, name)(*sizes), lsvi.UCBLSVI(beta)
    lsvi.run(lsvi.envs.lure(), agent, 1, engine="numba")  # compile, or load from the cache
    began = time.process_time()
    run = lsvi.run(mdp, agent, episodes, engine="numba", record=True, progress=False)
    cost = 1e6 * (time.process_time() - began) / episodes
    assert run.states is not None and run.actions is not None
    return cost, zlib.crc32(run.states.tobytes() + run.actions.tobytes())


def measure_audit(name: str, sizes: tuple[int, ...], episodes: int) -> tuple[float, int]:
    """The same for an audit at the box rule's β. Its checksum is the regret."""
    import lsvi

    mdp = getattr(lsvi.envs, name)(*sizes)
    agent = lsvi.UCBLSVI(lsvi.theory.beta(mdp, episodes, rule="box"))
    began = time.process_time()
    report = lsvi.audit(mdp, agent, episodes, engine="numba", progress=False)
    return 1e6 * (time.process_time() - began) / episodes, round(1000 * report.chain[0])


def main() -> None:
    if sys.platform == "linux":  # the cores of a shared machine differ in speed
        os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})
    context = multiprocessing.get_context("spawn")
    pools = [ProcessPoolExecutor(1, context, use, (folder,)) for folder in [".", *sys.argv[1:2]]]
    for kind, task, shapes in [("run", measure, SHAPES), ("audit", measure_audit, AUDITS)]:
        for name, sizes, episodes in shapes:
            turns = [
                [pool.submit(task, name, sizes, episodes).result() for pool in pools]
                for _ in range(REPEATS)
            ]
            cost = statistics.median(turn[0][0] for turn in turns)
            line = f"{kind:5} {name + str(sizes):28} {cost:9,.2f} µs"
            if len(pools) > 1:
                ratio = statistics.median(theirs[0] / ours[0] for ours, theirs in turns)
                same = all(ours[1] == theirs[1] for ours, theirs in turns)
                line += f": {ratio:.2f} times as fast, {'the same' if same else 'ANOTHER'} result"
            print(line, flush=True)
    for pool in pools:
        pool.shutdown()

    for label, beta in SCHEDULES.items():
        ratios = [
            statistics.median(measure(*shape, beta)[0] / measure(*shape)[0] for _ in range(REPEATS))
            for shape in SHAPES[:2]
        ]
        print(f"{label:28} {ratios[0]:.2f} times a constant β, and {ratios[1]:.2f} on RiverSwim")


if __name__ == "__main__":
    main()
