"""The choice of engine, which must never change a result, and the progress bar."""

import importlib.util
import io
import sys
from types import SimpleNamespace

import numba
import numpy as np
import pytest

import lsvi
from lsvi import baselines, ridge, ucb
from lsvi._engine import choice, kernels, progress, simulation
from lsvi._engine.kernels import ucb as ucb_kernel
from lsvi.beyond.switching import RareSwitching
from lsvi.running import reference_loop
from tests.core.models import KINDS, random_model

LURE, AGENT = lsvi.envs.lure(), lsvi.UCBLSVI(1)


def forget(self, states, actions, rewards):
    return np.ones(3)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("agent", [AGENT, lsvi.EpsilonGreedy(0.3)])
def test_the_reference_loop_is_what_the_engines_do(kind, agent):
    for seed in (2, 7):
        mdp = random_model(kind, seed)
        expected = reference_loop(mdp, agent, 30, seed)
        for engine in ["numpy", "numba"]:
            regret = lsvi.run(mdp, agent, 30, seed, engine).regret
            np.testing.assert_allclose(regret, expected, atol=1e-9)


@pytest.mark.parametrize(
    ("agent", "owner", "name", "value"),
    [
        (AGENT, ucb.UCBLearner, "observe", forget),
        (AGENT, ucb.UCBLearner.observe, "__code__", forget.__code__),  # as autoreload does
        (RareSwitching(1), ucb.UCBLearner, "plan", lambda self: self.policy),  # a base class
        (lsvi.EpsilonGreedy(0.5), baselines.EpsilonLearner, "observe", forget),  # an override
        (AGENT, ridge.DenseRidge, "update", forget),
        (AGENT, ucb, "greedy", lambda q: q.argmin(axis=-1)),
        (AGENT, lsvi.planning, "TIE", 0.2),
        (AGENT, lsvi.Features, "dot", lambda self, h, w: 0.5 * self[h] @ w),
        (lsvi.UCBLSVI(ucb.SpanRule(4, 0.1)), ucb.SpanRule, "weight", lambda *_: 0.0),
    ],
)
def test_patched_code_is_run(agent, owner, name, value, monkeypatch):
    before = lsvi.run(LURE, agent, 50)
    with monkeypatch.context() as patch:
        patch.setattr(owner, name, value, raising=False)
        patched = lsvi.run(LURE, agent, 50)
        np.testing.assert_allclose(patched.regret, reference_loop(LURE, agent, 50))
        with pytest.raises(ValueError, match="is not the package's own"):
            lsvi.run(LURE, agent, 50, engine="numba")
    assert patched.regret[-1] != pytest.approx(before.regret[-1])
    assert (before.engine, lsvi.run(LURE, agent, 1).engine) == ("numba", "numba")


class Forgetful(ridge.DenseRidge):
    update = forget


@pytest.mark.parametrize(
    "tamper",
    [
        lambda learner: setattr(learner, "observe", lambda *episode: None),
        lambda learner: setattr(learner.regression, "update", lambda *episode: None),
        lambda learner: setattr(learner, "regression", Forgetful(learner.features, 1.0)),
        lambda learner: setattr(learner, "epsilon", 0.5),  # which this learner never reads
        lambda learner: learner.observe(np.array([0, 4, 4, 4]), np.array([1, 2, 2]), np.ones(3)),
    ],
)
def test_a_changed_instance_is_run(tamper):
    class Tampering(lsvi.UCBLSVI):
        def start(self, features, rng):
            tamper(learner := super().start(features, rng))
            return learner

    agent = Tampering(ucb.SpanRule(1, 0.5))
    run, plain = (lsvi.run(LURE, agent, 50, engine=engine) for engine in ["auto", "numpy"])
    np.testing.assert_allclose(run.regret, plain.regret)
    np.testing.assert_allclose(run.learner.q, plain.learner.q)


def test_a_kernel_that_differs_from_the_source_is_not_used(monkeypatch):
    pack = ucb_kernel.pack_plan
    monkeypatch.setattr(ucb_kernel, "pack_plan", lambda one: pack(one)._replace(clip_q=True))
    monkeypatch.setattr(simulation, "_agrees_with_numpy", simulation._agrees_with_numpy.__wrapped__)
    with pytest.warns(UserWarning, match="no longer matches its source"):
        assert lsvi.run(LURE, AGENT, 1).engine == "numpy"


def test_a_numba_that_fails_to_import(monkeypatch, tmp_path):
    (tmp_path / "numba.py").write_text("raise SystemError('built for another NumPy')")
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.delitem(sys.modules, "numba")
    monkeypatch.setattr(choice, "_import_error", choice._import_error.__wrapped__)
    assert importlib.util.find_spec("numba")
    with pytest.warns(UserWarning, match="built for another NumPy"):
        assert lsvi.run(LURE, AGENT, 1).engine == "numpy"
    with pytest.raises(ValueError, match="fails to import"):
        lsvi.run(LURE, AGENT, 1, engine="numba")


def test_with_no_folder_to_write_to_a_kernel_is_compiled_uncached(monkeypatch):
    def refuse(self):
        raise PermissionError

    def double(x):
        return 2 * x

    monkeypatch.setattr(numba.core.caching._CacheLocator, "ensure_cache_path", refuse)
    with pytest.raises(RuntimeError, match="cannot cache"):
        numba.njit(double, cache=True)
    assert kernels.kernel(double)(2) == 4


def test_the_bar_is_drawn_in_a_terminal_and_not_in_a_log(monkeypatch):
    for terminal in (True, False):
        stream = io.StringIO()
        stream.isatty = lambda answer=terminal: answer
        monkeypatch.setattr(sys, "stderr", stream)
        with progress.bar(total=7, disable=False) as bar:
            bar.update()
        assert ("0/7" in stream.getvalue()) if terminal else not stream.getvalue()


def test_in_a_notebook_the_bar_is_a_display_that_is_erased(monkeypatch, capsys):
    shown = []

    def display(data, **options):
        shown.append(data)
        return SimpleNamespace(update=display)

    monkeypatch.setattr("IPython.get_ipython", lambda: SimpleNamespace(kernel=None))
    monkeypatch.setattr("IPython.display.display", display)
    with progress.bar(total=7, mininterval=0, disable=False) as bar:
        bar.update()
    assert ("0/7" in shown[0]["text/plain"], "1/7" in shown[1]["text/plain"]) == (True, True)
    assert (shown[-1], *capsys.readouterr()) == ({}, "", "")
