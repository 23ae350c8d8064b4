"""UCB-LSVI in the four steps in which chapter 2 builds it, with a check for each.

A check calls the reader's function on a few small inputs, the easiest first, and describes the
first wrong answer. This module needs NumPy alone, so that it runs in a browser.
"""

import copy
import functools
import inspect
import reprlib
import textwrap
import traceback
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from lsvi.features import Features
from lsvi.planning import greedy
from lsvi.protocol import Floats, Ints

Function = Callable[..., Any]


def widths(seen: Floats, phi: Floats) -> Floats:
    """u = √(φᵀΛ⁻¹φ) for every pair, (S, A), from the features ``seen`` so far, (n, d)."""
    return np.sqrt(_quadratic(np.linalg.inv(_gram(seen)), phi))


def fit(seen: Floats, targets: Floats) -> Floats:
    """ŵ = Λ⁻¹ Σ φy, (d,)."""
    total = seen.T @ np.asarray(targets, dtype=np.float64)
    return np.asarray(np.linalg.solve(_gram(seen), total), dtype=np.float64)


def add_bonus(fitted: Floats, u: Floats, beta: float, horizon: float) -> tuple[Floats, Floats]:
    """Q̂ = Q̃ + βu, (S, A), and V̂ = min(H, max Q̂), (S,)."""
    q = fitted + beta * u
    return q, np.minimum(horizon, q.max(axis=1))


def plan(phi: Floats, states: Ints, actions: Ints, rewards: Floats, beta: float) -> Floats:
    """Q̂ for the next episode, (H, S, A), from the episodes so far, one in each row."""
    return _backward_pass(phi, states, actions, rewards, beta)


@dataclass
class PlanningAgent:
    """Store every episode, and act greedily on the planner's Q̂."""

    planner: Function
    beta: float

    def start(self, features: Features, rng: np.random.Generator) -> Self:
        self.phi, horizon = np.asarray(features), features.horizon
        self.states = np.empty((0, horizon + 1), dtype=np.int64)
        self.actions = np.empty((0, horizon), dtype=np.int64)
        self.rewards = np.empty((0, horizon))
        return self

    def plan(self) -> Ints:
        data = self.states, self.actions, self.rewards
        self.q = np.asarray(self.planner(self.phi, *data, self.beta))
        return greedy(self.q)

    def observe(self, states: Ints, actions: Ints, rewards: Floats) -> None:
        self.states = np.vstack([self.states, states])
        self.actions = np.vstack([self.actions, actions])
        self.rewards = np.vstack([self.rewards, rewards])

    def __repr__(self) -> str:
        return f"PlanningAgent(beta={self.beta})"


@dataclass(frozen=True, repr=False)
class Verdict:
    """What a check found. Print it; it is true if the function passed."""

    passed: bool
    message: str

    def __bool__(self) -> bool:
        return self.passed

    def __repr__(self) -> str:
        return self.message


def check_widths(function: Function) -> Verdict:
    """Check a reader's :func:`widths`."""
    inverse = np.linalg.inv
    mistakes: dict[str, Function] = {
        "These are the squares of the widths. Take the square root.": (
            lambda seen, phi: widths(seen, phi) ** 2
        ),
        "This uses Λ. The width uses its inverse, so that more data make it smaller.": (
            lambda seen, phi: np.sqrt(_quadratic(_gram(seen), phi))
        ),
        "1 / gram inverts each entry. The inverse of the matrix is np.linalg.inv(gram).": (
            lambda seen, phi: np.sqrt(_quadratic(1 / _gram(seen), phi))
        ),
        "This uses only the diagonal of Λ. The other entries matter too.": (
            lambda seen, phi: np.sqrt(phi**2 @ (1 / _gram(seen).diagonal()))
        ),
        "This is the length of Λ⁻¹φ. The width has one φ on each side of Λ⁻¹.": (
            lambda seen, phi: np.linalg.norm(phi @ inverse(_gram(seen)), axis=-1)
        ),
        "Λ adds up the outer products. Do not divide by their number.": (
            lambda seen, phi: widths(seen / np.sqrt(len(seen)), phi)
        ),
    }
    phi = np.array([[[1, 0], [0, 1], [0.6, 0.8]]])
    cases = [(seen, phi) for seen, _ in _SAMPLES]
    rng = np.random.default_rng(0)
    cases.append((_features(rng, 4, 3), _features(rng, 3, 2, 3)))
    return _check(function, widths, ["u"], cases, mistakes)


def check_fit(function: Function) -> Verdict:
    """Check a reader's :func:`fit`."""
    mistakes: dict[str, Function] = {
        "This is plain least squares. Ridge regression adds the identity to Σφφᵀ.": (
            lambda seen, y: np.linalg.pinv(seen) @ y
        ),
        "This is Σφy. It remains to multiply by the inverse of Λ.": lambda seen, y: seen.T @ y,
        "This multiplies by Λ. Multiply by its inverse.": lambda seen, y: _gram(seen) @ seen.T @ y,
        "This uses only the diagonal of Λ. The other entries matter too.": (
            lambda seen, y: seen.T @ y / _gram(seen).diagonal()
        ),
        "Σφy is a sum. Do not divide it by the number of episodes.": (
            lambda seen, y: fit(seen, y) / len(y)
        ),
    }
    rng = np.random.default_rng(0)
    cases = [*_SAMPLES, (_features(rng, 4, 3), rng.uniform(-1, 4, size=4).round(1))]
    return _check(function, fit, ["w"], cases, mistakes)


def check_add_bonus(function: Function) -> Verdict:
    """Check a reader's :func:`add_bonus`."""
    mistakes: dict[str, Function] = {
        "Only v is clipped at the horizon. Leave q as it is.": (
            lambda q, u, beta, cap: add_bonus(np.minimum(cap, q + beta * u), u, 0, cap)
        ),
        "v is not clipped. No entry of it may exceed the horizon.": (
            lambda q, u, beta, cap: add_bonus(q, u, beta, np.inf)
        ),
        "The clip is an upper limit: use np.minimum, not np.maximum.": (
            lambda q, u, beta, cap: (q + beta * u, np.maximum(cap, (q + beta * u).max(axis=1)))
        ),
        "The maximum runs over the actions, which are axis 1.": (
            lambda q, u, beta, cap: (q + beta * u, np.minimum(cap, (q + beta * u).max(axis=0)))
        ),
        "v is the maximum of q, with its bonus, and not of the fitted values.": (
            lambda q, u, beta, cap: (q + beta * u, np.minimum(cap, q.max(axis=1)))
        ),
        "The bonus is beta times the width.": lambda q, u, beta, cap: add_bonus(q, u, 1, cap),
        "The bonus is added, not subtracted.": lambda q, u, beta, cap: add_bonus(q, u, -beta, cap),
    }
    u = np.array([[0.5, 0.1, 0.25], [0.5, 1, 0.2]])
    cases = [
        (np.array([[0.5, 1, 0], [2.5, 2, 1]]), u, 2.0, 3),
        (np.array([[-1, -2, -0.5], [0, 4, 5]]), u, 0.5, 4),
    ]
    return _check(function, add_bonus, ["q", "v"], cases, mistakes)


def check_plan(function: Function) -> Verdict:
    """Check a reader's :func:`plan`."""
    hints = {
        "no future": "The targets here are the rewards alone. Add v[h + 1] at the next states, "
        "and make sure that the loop has filled it in by then.",
        "same state": "The target needs the state that came next, states[:, h + 1].",
        "no clip": "The targets use values above H. Use the v that add_bonus returns.",
        "no bonus": "The targets leave out the next step's bonus. Use the v that add_bonus "
        "returns.",
        "first features": "Each step has its own features, phi[h].",
    }
    mistakes = {hint: functools.partial(_backward_pass, slip=slip) for slip, hint in hints.items()}
    phi = np.tile([[[1.0]], [[0.5]]], (2, 1, 1, 1))
    states, actions, rewards = np.array([[0, 1, 0]]), np.array([[0, 0]]), np.array([[0.0, 1.0]])
    rng = np.random.default_rng(0)
    longer = rng.integers(2, size=(4, 4)), rng.integers(2, size=(4, 3)), rng.random((4, 3)).round(1)
    cases = [
        (phi, states, actions, rewards, 1.0),
        (phi, states, actions, rewards, 5.0),
        (phi, states[:0], actions[:0], rewards[:0], 1.0),
        (_features(rng, 3, 2, 2, 2), *longer, 1.5),
    ]
    return _check(function, plan, ["q"], cases, mistakes)


# Features seen, and their targets: the chapter's example, oblique features, and no data at all.
_SAMPLES = [
    (np.array([[1.0, 0], [1, 0], [1, 0]]), np.array([1.0, 1, 0])),
    (np.array([[1, 0], [0.6, 0.8]]), np.array([2.0, 1])),
    (np.empty((0, 2)), np.empty(0)),
]


def _gram(seen: Floats) -> Floats:
    return np.eye(seen.shape[1]) + seen.T @ seen


def _quadratic(matrix: ArrayLike, phi: Floats) -> Floats:
    values: Floats = np.sum(phi @ np.asarray(matrix) * phi, axis=-1)
    return values


def _features(rng: np.random.Generator, *shape: int) -> Floats:
    """Signed features of length below 1, with one decimal, so that they are short to print."""
    return rng.uniform(-0.5, 0.5, size=shape).round(1)


def _backward_pass(
    phi: Floats, states: Ints, actions: Ints, rewards: Floats, beta: float, slip: str = ""
) -> Floats:
    """:func:`plan`, or with ``slip`` one of the mistakes that :func:`check_plan` knows."""
    horizon, n_states, n_actions, _ = phi.shape
    q, v = np.zeros((horizon, n_states, n_actions)), np.zeros(n_states)
    for h in reversed(range(horizon)):
        features = phi[0 if slip == "first features" else h]
        seen = features[states[:, h], actions[:, h]]
        landed = states[:, h if slip == "same state" else h + 1]
        fitted = features @ fit(seen, rewards[:, h] + v[landed])
        q[h], v = add_bonus(fitted, widths(seen, features), beta, horizon)
        if slip == "no future":
            v = np.zeros(n_states)
        elif slip == "no clip":
            v = q[h].max(axis=1)
        elif slip == "no bonus":
            v = np.minimum(horizon, fitted.max(axis=1))
    return q


def _check(
    function: Function,
    solution: Function,
    outputs: Sequence[str],
    cases: Sequence[tuple[Any, ...]],
    mistakes: Mapping[str, Function],
) -> Verdict:
    """Compare ``function`` with ``solution``, whose results are called ``outputs``."""
    name, parameters = solution.__name__, inspect.signature(solution).parameters
    if not callable(function):
        raise ValueError(f"function must be your {name} itself, as in check_{name}({name})")
    for number, case in enumerate(cases, start=1):
        expected = _parts(solution(*case), len(outputs))
        with np.errstate(all="ignore"):
            fault = _fault(function, case, expected, outputs, mistakes)
        if fault:
            actual, hint = fault
            lines = [
                f"Not yet. On example {number} of {len(cases)}, {name} was given",
                *_listing(list(parameters), case),
                "It should return",
                *_listing(outputs, expected),
                *actual,
                hint,
            ]
            return Verdict(False, "\n".join(_wrap(line) for line in lines if line))
    return Verdict(True, f"Correct: {name} gives the right answer on every example.")


def _fault(
    function: Function,
    case: tuple[Any, ...],
    expected: Sequence[Any],
    outputs: Sequence[str],
    mistakes: Mapping[str, Function],
) -> tuple[list[str], str] | None:
    """What ``function`` did on ``case``, and a hint; None if it was right."""
    try:
        result = function(*copy.deepcopy(case))
    except Exception as error:  # whatever the reader's code raises is a finding
        singular = isinstance(error, np.linalg.LinAlgError) and "Singular" in str(error)
        hint = "Λ can always be inverted, once the identity is added." if singular else ""
        if "ellipsis" in str(error):
            hint = _UNFINISHED
        frames = traceback.extract_tb(error.__traceback__)[1:]  # the first is this function's
        place = f"line {frames[0].lineno}" if frames else "calling it"
        return [f"but {place} raised", f"  {type(error).__name__}: {error}"], hint

    parts = _parts(result, len(outputs))
    if len(parts) != len(outputs):
        actual = ["but it returned", f"  {_show(result)}"]
        return actual, _missing(parts) or f"Return the pair {', '.join(outputs)}."
    if _agree(parts, expected):
        return None
    actual = ["but it returned", *_listing(outputs, parts)]
    for hint, mistake in mistakes.items():
        if _agree(parts, _parts(mistake(*case), len(outputs))):
            return actual, hint
    return actual, _missing(parts) or _misshapen(parts, expected, outputs)


_UNFINISHED = "Replace each ... with your own code, and run it again."


def _parts(result: Any, count: int) -> list[Any]:
    return list(result) if count > 1 and isinstance(result, tuple | list) else [result]


def _numbers(value: Any) -> Floats | None:
    """``value`` as an array, or None if it is not one of real numbers."""
    try:
        array = np.asarray(value)
    except ValueError:  # rows of unequal length
        return None
    return array.astype(np.float64) if array.dtype.kind in "iuf" else None


def _agree(parts: Sequence[Any], expected: Sequence[Any]) -> bool:
    """Are they equal, to the four decimals that are shown?"""
    return all(
        got is not None
        and got.shape == want.shape
        and np.allclose(got, want, rtol=0, atol=1e-4, equal_nan=True)
        for got, want in zip(map(_numbers, parts), expected, strict=True)
    )


def _missing(parts: Sequence[Any]) -> str:
    if any(part is ... for part in parts):
        return _UNFINISHED
    if any(part is None for part in parts):
        return "A function gives None when it ends without a return statement."
    return ""


def _misshapen(parts: Sequence[Any], expected: Sequence[Any], outputs: Sequence[str]) -> str:
    for name, got, want in zip(outputs, map(_numbers, parts), expected, strict=True):
        if got is None:
            return f"{name} should be an array of real numbers."
        if got.shape != want.shape:
            return f"{name} should have the shape {want.shape}, and yours has {got.shape}."
        if not got.any() and want.any():
            return f"{name} is still all zeros: nothing has been written into it."
    return "The shape is right. Work out one entry by hand, and compare."


def _listing(names: Sequence[str], values: Sequence[Any]) -> list[str]:
    return [f"  {name} = {_show(value)}" for name, value in zip(names, values, strict=True)]


def _show(value: Any) -> str:
    if value is ...:
        return "..."
    numbers = _numbers(value)
    if numbers is None:
        return reprlib.repr(value)
    if not 0 < numbers.size <= 100:
        return f"an array of shape {numbers.shape}"
    rounded = numbers.round(4) + 0.0  # adding zero turns -0.0 into 0.0
    whole = np.asarray(value).dtype.kind in "iu"
    return str((np.asarray(value) if whole else rounded).tolist())


def _wrap(line: str) -> str:
    return textwrap.fill(line, 76, subsequent_indent="      " if line.startswith(" ") else "")
