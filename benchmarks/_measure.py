"""Clocks and gauges shared by the benchmarks."""

import statistics
import sys
import time

import lsvi


def microseconds(
    mdp: lsvi.LinearMDP, agent: lsvi.Agent, episodes: int, repeats: int, engine: str = "auto"
) -> float:
    """The median wall time per episode of whole calls to ``lsvi.run``, one for each seed."""
    lsvi.run(mdp, agent, 1, engine=engine)  # compile, or load from the cache
    times = []
    for seed in range(repeats):
        began = time.perf_counter()
        lsvi.run(mdp, agent, episodes, seed, engine)
        times.append(time.perf_counter() - began)
    return 1e6 * statistics.median(times) / episodes


def peak_megabytes() -> float:
    """The most resident memory that this process has held, the interpreter and imports included."""
    if sys.platform == "win32":
        import psutil  # which the environment of the peer benchmark lacks

        return float(psutil.Process().memory_info().peak_wset) / 1e6
    import resource  # which Windows lacks; psutil gives no peak elsewhere

    unit = 1 if sys.platform == "darwin" else 1024
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit / 1e6
