import numpy as np
import pytest

import lsvi


def greedy_run(episodes, seed=0):
    return lsvi.run(lsvi.envs.lure(), lsvi.Greedy(), episodes, seed, engine="numpy")


def test_each_run_is_a_labelled_curve():
    short, long = greedy_run(3), greedy_run(5, seed=1)
    figure = short.plot(long)
    for line, run in zip(figure.axes[0].lines, (short, long), strict=True):
        assert line.get_label() == f"Greedy(ridge=1), seed {run.seed}"
        assert np.array_equal(line.get_ydata(), run.regret)
        assert line.get_xdata()[-1] == len(run.regret)
    assert "seed 0 reaches 4.4" in figure.alt


def test_only_runs_can_be_plotted():
    with pytest.raises(ValueError, match=r"results of lsvi\.run, got a list"):
        greedy_run(1).plot([1, 2])
