"""Programs, their faults, and the log density."""

import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import stannic


def test_faults_are_exceptions_with_their_place(files, tmp_path):
    with pytest.raises(stannic.CompileError, match="model.stan:1"):
        stannic.Model(code="model { y ~ normal(0, 1); }")
    with pytest.raises(FileNotFoundError):
        stannic.Model(tmp_path / "absent.stan")
    with pytest.raises(FileNotFoundError):
        stannic.Model(files[0], tmp_path / "absent.json")
    with pytest.raises(TypeError, match="code="):
        stannic.Model("parameters { real x; }")
    with pytest.raises(stannic.DataError, match="with_data"):
        stannic.Model(files[0]).sample()
    with pytest.raises(stannic.FitError, match="enough"):
        stannic.Model(code='generated quantities { real x; fatal_error("enough"); }').sample()


def test_lints_are_warnings():
    code = "data { int n; } parameters { real x; } model { x ~ normal(0, n / 2); }"
    with pytest.warns(stannic.StanWarning, match="model.stan:1"):
        model = stannic.Model(code=code)
    assert "n / 2" in model.lints[0]


def test_the_density_has_the_terms_asked_for():
    model = stannic.Model(code="parameters { real<lower=0> s; } model { s ~ normal(0, 1); }")
    value, gradient = model.log_density_gradient([np.log(2)])
    assert (value, *gradient) == pytest.approx((np.log(2) - 2, -3))
    assert model.log_density([np.log(2)], jacobian=False) == pytest.approx(-2)
    whole = model.log_density([0], constants=True)
    assert whole == pytest.approx(-0.5 - np.log(2 * np.pi) / 2)


def test_a_point_is_any_vector_of_the_right_length(model):
    point = np.array([1.0, 2.0, 0.0])
    value, gradient = model.log_density_gradient(point)
    for same in ([1, 2, 0], point.astype("f4"), point.astype(">f8"), point[::-1].copy()[::-1]):
        again = model.log_density_gradient(same)
        assert (again[0], *again[1]) == (value, *gradient)
    for wrong in ([1, 2], np.zeros((3, 1))):
        with pytest.raises(ValueError, match="point"):
            model.log_density_gradient(wrong)
    assert model.unconstrained_names == ["beta[1]", "beta[2]", "sigma"]


def test_a_rejected_point_has_no_density():
    model = stannic.Model(code="parameters { real s; } model { 1 ~ normal(0, s); }")
    value, gradient = model.log_density_gradient([-1])
    assert value == -np.inf and np.isnan(gradient).all()
    assert "-1" in model.explain([-1])
    assert model.explain([1]) is None


def test_constraining_and_unconstraining_are_inverses():
    model = stannic.Model(
        code="""parameters {
          real<lower=0> s; simplex[3] p; array[2] matrix<upper=0>[2, 3] m; cov_matrix[2] c;
          complex z; complex_vector[2] w; vector[0] none; array[2] tuple(real, ordered[2]) t;
        }
        transformed parameters { real corner = m[2, 1, 3]; }"""
    )
    point = np.random.default_rng(1).normal(size=model.dimension)
    values = model.constrain(point, transformed=True)
    assert values["s"] == pytest.approx(np.exp(point[0]))
    assert values["corner"] == values["m"][1, 0, 2]
    assert isinstance(values["z"], complex) and values["w"].shape == (2,)
    assert values["t"][1][1].shape == (2,)
    assert model.unconstrain(values) == pytest.approx(point)
    assert "corner" not in model.constrain(point)
    del values["p"]
    with pytest.raises(stannic.DataError, match="name=p"):
        model.unconstrain(values)


def test_threads_may_share_a_model():
    x = np.random.default_rng(1).normal(size=5000)
    code = "data { vector[5000] x; } parameters { real a; } model { x ~ cauchy(a, 1); }"
    model = stannic.Model(code=code, data={"x": x})
    points = [[a] for a in np.linspace(-1, 1, 40)]
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(model.log_density, points)) == list(map(model.log_density, points))


def test_deep_programs_need_no_stack_of_the_callers(capsys):
    code = f"""
    functions {{ real down(int n) {{ return n == 0 ? 0 : 1 + down(n - 1); }} }}
    data {{ int depth; }}
    parameters {{ real x; }}
    model {{ print(down(depth)); target += -square(x){" + 0" * 3000}; }}"""
    results = []

    def work():
        model = stannic.Model(code=code, data={"depth": 3000})
        results.append(model.log_density_gradient([1])[0])
        with pytest.raises(stannic.FitError) as caught:
            model.with_data({"depth": 10**8}).log_density([1])
        results.append(caught.type)

    usual = threading.stack_size(256 << 10)
    try:
        thread = threading.Thread(target=work)
        thread.start()
    finally:
        threading.stack_size(usual)
    thread.join()
    assert results == [-1, stannic.FitError]
    assert capsys.readouterr().out == "3000\n"


def test_print_goes_to_sys_stdout(capsys):
    code = 'transformed data { print("a"); } generated quantities { int n = 1; print("b", n); }'
    stannic.Model(code=code).sample(chains=1, draws=2)
    assert capsys.readouterr().out == "a\nb1\nb1\n"


def test_a_models_seed_is_checked_at_once():
    with pytest.raises(TypeError, match="seed must be a whole number, not None"):
        stannic.Model(code="", seed=None)
