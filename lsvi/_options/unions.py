"""The rules of ``lsvi.theory.beta`` that need no net. Each is a union of self-normalised bounds."""

import math
from collections.abc import Callable
from typing import NamedTuple

from lsvi.model import LinearMDP


class Union(NamedTuple):
    """One bound for each regression and each function, with the failure probability shared out."""

    regressions: int
    d: int  # the dimension of each regression
    log_functions: float
    c: float  # the targets lie in an interval of length 2c
    norm_bound: float  # on the weights
    stages: list[float]  # the factor on each step's β, if V̂ is clipped at the steps left


def _box(mdp: LinearMDP) -> Union:
    """The error is convex in V, so it is largest at one of the 2^S corners of [0, H]^S."""
    horizon, corners = mdp.horizon, mdp.n_states * math.log(2)
    stages = [left / (horizon + 1) for left in range(horizon, 0, -1)]
    return Union(horizon, mdp.d, corners, (horizon + 1) / 2, mdp.norm_bound, stages)


def _one_hot(mdp: LinearMDP) -> Union:
    """The same, with a regression in one dimension for each pair (s, a)."""
    if not mdp.features.is_one_hot:
        raise ValueError(
            "rule='one-hot' needs the features φ(s, a) = e_{sA+a} that from_tabular makes, "
            "and this model has others; use rule='box' or 'covering'"
        )
    return _box(mdp)._replace(regressions=mdp.d * mdp.horizon, d=1, norm_bound=mdp.horizon + 1)


def _bandit(mdp: LinearMDP) -> Union:
    """With H = 1 the targets are the rewards alone, and ‖θ‖ ≤ B/2."""
    if mdp.horizon != 1:
        raise ValueError(f"rule='bandit' needs H = 1, not {mdp.horizon}; use 'box' or 'covering'")
    return Union(1, mdp.d, 0.0, 1 / 2, mdp.norm_bound / 2, [1.0])


UNIONS: dict[str, Callable[[LinearMDP], Union]] = {
    "box": _box,
    "one-hot": _one_hot,
    "bandit": _bandit,
}
