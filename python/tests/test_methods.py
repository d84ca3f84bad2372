"""Every method gives the draws of its command, and fails as it does."""

import json

import numpy as np
import pytest
import stannic

SHORT = {"chains": 2, "warmup": 60, "draws": 30}


def flags(options):
    for name, value in options.items():
        name = name.replace("_", "-")
        if isinstance(value, bool):
            yield f"--{name}" if value else f"--no-{name}"
        else:
            yield from (f"--{name}", value)


def assert_same(ours, theirs):
    assert (ours.method, ours.shape, ours.variables) == (
        theirs.method,
        theirs.shape,
        theirs.variables,
    )
    for name in ours._native.variables():
        np.testing.assert_array_equal(ours.draws(name), theirs.draws(name), name)
        np.testing.assert_array_equal(
            ours.draws(name, warmup=True), theirs.draws(name, warmup=True)
        )


@pytest.mark.parametrize(
    ("method", "options"),
    [
        ("sample", {}),
        ("sample", {**SHORT, "thin": 4, "save_warmup": True, "adapt_delta": 0.9, "max_depth": 3}),
        ("sample", {**SHORT, "metric": "dense_e", "init": 0.5, "drop": "y_rep"}),
        ("sample", {**SHORT, "warmup": 0, "step_size": 0.1, "init": 0, "keep": "sigma"}),
        ("sample", {**SHORT, "fixed_param": True}),
        ("optimize", {}),
        ("optimize", {"algorithm": "newton", "jacobian": True, "save_iterations": True}),
        ("optimize", {"algorithm": "bfgs", "iterations": 3}),
        ("laplace", {}),
        ("laplace", {"jacobian": False, "draws": 20}),
        ("variational", {}),
        ("variational", {"algorithm": "fullrank", "eta": 0.1, "gradient_draws": 2, "draws": 20}),
        ("pathfinder", {}),
        ("pathfinder", {"paths": 2, "draws": 30, "resample": False}),
    ],
)
def test_draws_are_those_of_the_command(model, files, command, tmp_path, method, options):
    command(
        method, files[0], "--data", files[1], "-o", tmp_path / "a", "--seed", 7, *flags(options)
    )
    fit = getattr(model, method)(seed=7, **options)
    assert_same(fit, stannic.read_fit(tmp_path / "a"))
    for format in ("csv", "parquet"):
        fit.save(tmp_path / format, format=format)
        again = stannic.read_fit(tmp_path / format)
        assert_same(fit, again)
        assert not any("interrupted" in warning for warning in again.warnings)


def test_runs_go_on_from_earlier_ones_as_commands_do(model, fit, files, command, tmp_path):
    mode, values = model.optimize(seed=1), {"sigma": 0.3, "beta": [1.05, 0.5]}
    fit.save(tmp_path / "fit")
    mode.save(tmp_path / "mode")
    (tmp_path / "values.json").write_text(json.dumps(values))
    cases = [
        ("generate", "fit", fit, "fit", {}),
        ("sample", "init", fit, "fit", {**SHORT, "chains": 3}),
        ("sample", "init", values, "values.json", SHORT),
        ("laplace", "mode", mode, "mode", {"draws": 20}),
        ("laplace", "mode", mode, "mode", {"draws": 20, "jacobian": False}),
        ("laplace", "mode", values, "values.json", {"draws": 20}),
    ]
    for number, (method, option, earlier, name, options) in enumerate(cases):
        output, words = tmp_path / str(number), flags({**options, option: tmp_path / name})
        command(method, files[0], "--data", files[1], "-o", output, "--seed", 7, *words)
        for start in (earlier, tmp_path / name):
            ours = getattr(model, method)(seed=7, **options, **{option: start})
            assert_same(ours, stannic.read_fit(output))
    assert set(model.generate(fit)["drawn_shift"]) == set(fit["drawn_shift"])


def test_a_seed_fixes_the_draws_whatever_the_threads(model):
    first = model.sample(**SHORT, threads=1)
    assert_same(first, model.sample(**SHORT, threads=3, seed=first.seed))
    assert model.sample(**SHORT).seed != first.seed


def test_each_chain_may_have_its_own_start(model):
    fit = model.sample(**SHORT, fixed_param=True, init=[{"sigma": 2}, {"sigma": 4}])
    assert fit.draws("sigma")[:, 0] == pytest.approx([2, 4])
    with pytest.raises(ValueError, match="3 sets of values"):
        model.sample(**SHORT, init=[{}] * 3)
    with pytest.raises(stannic.DataError, match="sigma"):
        model.sample(**SHORT, init={"sigma": -1})
    with pytest.warns(stannic.StanWarning) as caught:
        model.sample(**SHORT, init={"sigmaa": 1})
    assert "is `sigma` meant" in str(caught[0].message)


def test_an_optimum_has_the_shapes_of_the_program(model, data):
    mode = model.optimize(seed=1)
    assert mode["beta"] == pytest.approx(np.polyfit(data["x"], data["y"], 1)[::-1], abs=0.01)
    assert mode["sigma"].shape == ()
    assert np.isfinite(mode.log_density) and "beta[2]" in str(mode)


@pytest.mark.parametrize(
    ("options", "error", "words"),
    [
        ({"chains": 0}, ValueError, "chains must be from 1"),
        ({"draws": -1}, ValueError, "draws cannot be -1"),
        ({"draws": 10.5}, TypeError, "draws must be a whole number"),
        ({"adapt_delta": 1}, ValueError, "adapt_delta"),
        ({"metric": "diagonal"}, ValueError, "'diag_e'"),
        ({"init": -1}, ValueError, "radius"),
        ({"init": [0.1]}, TypeError, "init must be"),
        ({"keep": "bet"}, ValueError, "is `beta` meant"),
        ({"progress": "no"}, TypeError, "progress must be"),
        ({"threads": 0}, ValueError, "threads"),
        ({"draws": 2**32 - 1, "chains": 10_000}, stannic.FitError, "no memory"),
    ],
)
def test_a_bad_option_is_named(model, options, error, words):
    with pytest.raises(error, match=words):
        model.sample(**options)


def test_an_improper_posterior_is_an_error_that_keeps_its_draws():
    model = stannic.Model(code="parameters { real a, b; } model { a + b ~ std_normal(); }")
    with pytest.raises(stannic.FitError, match="improper") as caught:
        model.sample(chains=1, warmup=0, draws=20, step_size=0.1, max_depth=3, seed=1)
    assert caught.value.fit["a"].shape == (20,)


def test_doubts_are_warnings_at_the_callers_line():
    code = "parameters { real v; vector[3] x; } model { v ~ normal(0, 3); x ~ normal(0, exp(v)); }"
    with pytest.warns(stannic.StanWarning) as caught:
        fit = stannic.Model(code=code).sample(**SHORT | {"warmup": 0}, step_size=9, seed=1)
    assert [str(one.message) for one in caught] == fit.warnings
    assert {one.filename for one in caught} == {__file__}
    assert fit.divergences == fit["divergent__"].sum() > 0
    assert any(f"{fit.divergences} of 60 transitions diverged" in own for own in fit.warnings)


def test_a_mode_brings_its_random_data_to_laplace(model):
    mode = model.optimize(jacobian=True, seed=1)
    assert set(model.laplace(mode=mode, draws=20)["drawn_shift"]) == {mode["drawn_shift"]}
