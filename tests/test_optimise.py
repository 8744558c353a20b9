import autograd.numpy as anp
import nbclient
import numpy as np
import pytest
from autograd.scipy.linalg import solve_triangular
from autograd.tracer import getval
from nbformat.v4 import new_code_cell, new_notebook
from scipy.optimize import minimize, rosen, rosen_der
from threadpoolctl import threadpool_info, threadpool_limits

from dslvm_nb.core.optimise import SMALL_PROBLEM, maximise

pytestmark = pytest.mark.filterwarnings("error")
START = {"x": np.linspace(-1.2, 0.8, 6)}


def valley(p):
    x = p["x"]
    return -anp.sum(100 * (x[1:] - x[:-1] ** 2) ** 2 + (1 - x[:-1]) ** 2)


class Recorded:
    """The valley, with its values noted, and `fault` in its place on the chosen calls."""

    def __init__(self, fault=None, on=()):
        self.fault, self.on, self.calls, self.values = fault, on, 0, []

    def __call__(self, p):
        self.calls += 1
        if self.calls in self.on:
            return self.fault(p["x"])
        value = valley(p)
        self.values.append(getval(value))
        return value


def press_ctrl_c(x):
    raise KeyboardInterrupt


FAULTS = {
    "cholesky": lambda x: anp.linalg.cholesky(-anp.outer(x, x)).sum(),
    "nan into scipy": lambda x: solve_triangular(np.eye(6), x * np.nan).sum(),
    "nan": lambda x: anp.log(-1 - x @ x),
    "overflow upwards": lambda x: anp.exp(1e4 + x @ x),
    "overflow downwards": lambda x: -anp.exp(1e4 + x @ x),
    "gradient alone": lambda x: 1e6 + anp.sqrt(0 * x).sum(),
}


def test_takes_the_same_steps_as_scipy_and_counts_them():
    objective = Recorded()
    ours = maximise(objective, START, max_iter=15)
    theirs = minimize(rosen, START["x"], jac=rosen_der, method="L-BFGS-B", options={"maxiter": 15})
    np.testing.assert_allclose(ours.params["x"], theirs.x, atol=1e-8)
    assert ours.n_evaluations == objective.calls == theirs.nfev
    assert len(ours.history) == 16 and not ours.converged and not ours.interrupted


@pytest.mark.parametrize("fault", FAULTS)
@pytest.mark.parametrize("on", [range(2, 999, 3), range(10, 55)], ids=["every third call", "a long run"])
def test_goes_on_to_the_maximum_past_failed_steps(fault, on):
    result = maximise(Recorded(FAULTS[fault], on), START, tol=1e-10)
    np.testing.assert_allclose(result.params["x"], 1, atol=1e-3)


def test_climbs_to_a_wall_and_stays_on_the_good_side():
    result = maximise(lambda p: p["x"] + 0 * anp.log(1 - p["x"]), {"x": -50.0})
    assert 1 - 1e-4 < result.params["x"] < 1 and result.n_evaluations < 300


def test_returns_the_start_when_every_step_fails():
    result = maximise(Recorded(FAULTS["nan"], range(2, 999)), START)
    np.testing.assert_array_equal(result.params["x"], START["x"])


def test_ctrl_c_keeps_the_best_state():
    objective = Recorded(press_ctrl_c, on=[12])
    with pytest.warns(UserWarning, match="interrupted") as said:
        result = maximise(objective, START)
    assert [warning.filename for warning in said] == [__file__]
    assert result.interrupted and not result.converged
    assert result.value == max(objective.values) == valley(result.params) > valley(START)


def test_tol_is_in_the_units_of_the_objective_and_ignores_its_level():
    loose, tight = maximise(valley, START, tol=5.0), maximise(valley, START, tol=1e-8)
    raised = maximise(lambda p: valley(p) + 1e6, START, tol=5.0)
    assert loose.converged and len(raised.history) == len(loose.history) < len(tight.history)
    gains = loose.history[10:] - loose.history[:-10]
    assert gains[-1] < 5 <= gains[:-1].min()


def test_fixed_positive_and_scaled_parameters():
    start = {"a": np.ones((2, 3)), "b": 2, "held": [4.0]}
    result = maximise(
        lambda p: -anp.sum((p["a"] - p["held"]) ** 2) - (p["b"] + 1) ** 2,
        start,
        positive=["a", "b"],
        fixed=["held"],
        scales={"a": [0.1, 0.2, 0.3]},
    )
    np.testing.assert_allclose(result.params["a"], np.full((2, 3), 4.0), rtol=1e-3)
    assert 0 < result.params["b"] < 1e-3 and result.params["held"] == 4 and (start["a"] == 1).all()


def test_a_positive_parameter_never_underflows_to_zero():
    result = maximise(lambda p: -p["v"], {"v": 1.0}, positive=["v"], scales={"v": 1000})
    assert result.params["v"] > 0


def test_no_iterations_evaluates_the_start():
    result = maximise(valley, START, max_iter=0)
    assert (result.value, result.n_evaluations) == (valley(START), 1)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"positive": ["y"]}, "one of 'x', not 'y'"),
        ({"positive": ["x"]}, "must start positive"),
        ({"fixed": ["x"]}, "nothing to optimise"),
        ({"scales": {"x": 0}}, "scale of 'x'"),
        ({"max_iter": -1}, "max_iter"),
        ({"tol": np.nan}, "tol"),
    ],
)
def test_bad_options(options, message):
    with pytest.raises(ValueError, match=message):
        maximise(valley, START, **options)


def test_a_bad_start_is_an_error():
    with pytest.raises(ValueError, match="not finite at the start"):
        maximise(Recorded(FAULTS["nan"], on=[1]), START)


def test_progress_is_shown_only_on_request(capsys):
    maximise(valley, START, max_iter=3)
    assert capsys.readouterr() == ("", "")
    maximise(valley, START, max_iter=3, progress="Climbing")
    assert "Climbing" in capsys.readouterr().err


def test_progress_leaves_no_red_strip_in_a_notebook():
    code = "from dslvm_nb.core.optimise import maximise\n"
    code += "maximise(lambda p: -p['x'] ** 2, {'x': 1}, progress='Climbing');"
    (cell,) = nbclient.execute(new_notebook(cells=[new_code_cell(code)])).cells
    assert {output.name for output in cell.outputs} == {"stdout"}
    shown = "".join(output.text for output in cell.outputs)
    assert "Climbing" in shown and shown.endswith(" \r")  # drawn, and then wiped


@pytest.mark.parametrize(("size", "threads"), [(3, 1), (SMALL_PROBLEM, 2)])
def test_only_small_problems_are_held_to_one_thread(size, threads):
    def blas_threads():
        return {pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas"}

    def objective(p):
        assert blas_threads() <= {threads}
        return -p["x"] @ p["x"]

    with threadpool_limits(2):
        maximise(objective, {"x": np.ones(size)}, max_iter=0)
        assert blas_threads() <= {2}
