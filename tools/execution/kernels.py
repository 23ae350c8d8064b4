"""Compile every kernel of the package in one process, in which they share their parts.

Pages that start together would each compile what they need, for over twice as long in all.

python -m tools.execution.kernels
"""

import gc

import lsvi
from lsvi.beyond.randomised import RandomisedLSVI
from lsvi.beyond.ucb_plus_plus import LSVIUCBPlusPlus

if __name__ == "__main__":
    gc.disable()  # searching the compiler's objects for garbage takes a fifth of the time
    agents: list[lsvi.Agent] = [lsvi.UCBLSVI(1), RandomisedLSVI(1), LSVIUCBPlusPlus(1)]
    for agent in agents:
        lsvi.run(lsvi.envs.lure(), agent, episodes=1)
