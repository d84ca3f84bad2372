"""cmdstanpy and ArviZ."""

import shutil

import arviz
import cmdstanpy
import numpy as np
import pytest
from cmdstanpy import CmdStanModel
from pytest import approx

QUICK = {"seed": 1, "iter_warmup": 200, "iter_sampling": 200, "show_progress": False}


@pytest.fixture
def model(programs):
    return CmdStanModel(stan_file=programs / "line.stan")


@pytest.fixture
def data(programs):
    return str(programs / "line.json")


def assert_fits_the_line(beta):
    assert np.mean(np.atleast_2d(beta), axis=0) == approx([1, 2], abs=0.15)


@pytest.mark.parametrize("make", ["GNU", "stand-in"])
@pytest.mark.parametrize("name", ["a=1", "o'b$(shell>x)`>x`;#%:*", 'a "b" ~ (c), é'])
def test_paths_stay_text(cmdstan, programs, monkeypatch, make, name):
    if make == "stand-in":
        monkeypatch.setenv("PATH", str(cmdstan / "bin"))
    folder = shutil.copytree(programs, programs.parent / name)
    model = CmdStanModel(stan_file=folder / "line.stan", stanc_options={"O1": True})
    fit = model.optimize(str(folder / "line.json"), output_dir=folder)
    assert_fits_the_line(fit.beta)
    assert not (cmdstan / "x").exists()


@pytest.mark.parametrize("threads", [False, True])
def test_sampling(programs, data, threads):
    model = CmdStanModel(stan_file=programs / "line.stan", multithreading=threads)
    assert model.exe_info()["STAN_THREADS"] == str(threads).lower()
    folder = programs / "my fit"
    fit = model.sample(data, save_warmup=True, save_profile=True, output_dir=folder, **QUICK)
    assert len(fit.stdout_files) == (1 if threads else 4)
    assert_fits_the_line(fit.beta)
    assert (fit.large == 1234567890).all()
    assert fit.draws(inc_warmup=True).shape[:2] == (400, 4)
    assert len(set(fit.step_size)) == 4 and fit.inv_metric.shape[:2] == (4, 3)
    assert fit.summary().loc["beta[2]", "Mean"] == approx(fit.beta[:, 1].mean(), rel=1e-5)
    assert "divergen" in fit.diagnose()
    assert any("likelihood" in file.read_text() for file in folder.glob("*profile*"))
    assert (cmdstanpy.from_output_files(folder).draws() == fit.draws()).all()

    for read in [
        arviz.from_cmdstanpy(fit, save_warmup=True),
        arviz.from_cmdstan(fit.csv_files),
    ]:
        assert (read.posterior["beta"].to_numpy().reshape(-1, 2) == fit.beta).all()
        assert read.sample_stats["diverging"].shape == (4, 200)

    quantities = model.generate_quantities(data, fit, seed=2)
    assert quantities.y_new.mean(axis=0) == approx(fit.y_new.mean(axis=0), abs=0.15)


@pytest.mark.parametrize("metric", ["diag_e", "dense_e", None])
def test_a_tuned_sampler_can_be_used_again(model, data, metric):
    first = model.sample(data, chains=2, metric=metric, **QUICK)
    tuned = {"inv_metric": list(first.inv_metric), "step_size": list(first.step_size)}
    settings = QUICK | {
        "iter_warmup": 0,
        "adapt_engaged": False,
        "inits": first.create_inits(1, 2),
    }
    second = model.sample(data, chains=2, metric=first.metric_type, **tuned, **settings)
    assert_fits_the_line(second.beta)
    assert second.method_variables()["stepsize__"][0] == approx(first.step_size, rel=1e-6)


@pytest.mark.parametrize("algorithm", ["lbfgs", "bfgs", "newton"])
def test_optimising(model, data, algorithm):
    fit = model.optimize(data, seed=1, algorithm=algorithm, save_iterations=True)
    assert fit.beta == approx([1, 2], abs=0.01)
    assert len(fit.optimized_iterations_np) > 1


def test_approximations(model, data):
    assert_fits_the_line(model.laplace_sample(data, seed=1, draws=200).beta)
    for algorithm in ["meanfield", "fullrank"]:
        fit = model.variational(data, seed=1, algorithm=algorithm, require_converged=False)
        assert_fits_the_line(fit.stan_variable("beta"))
    paths = model.pathfinder(data, seed=1, draws=200, num_single_draws=200)
    assert_fits_the_line(paths.beta)
    assert_fits_the_line(model.sample(data, inits=paths.create_inits(), **QUICK).beta)


def test_density_and_gradient(model, data):
    row = model.log_prob({"beta": [1, 2], "sigma": 0.5}, data, jacobian=False).iloc[0]
    assert row["lp__"] == approx(-5 / 200 - 0.5 - 20 * np.log(0.5) - 10, abs=0.1)
    table = model.diagnose(data=data, inits={"beta": [1, 2], "sigma": 0.5})
    assert list(table["model"]) == approx(list(table["finite_diff"]), abs=1e-4)
    assert list(table["model"][:2]) == approx(list(row[1:3]), abs=1e-4)


@pytest.mark.parametrize("fixed", [False, True])
def test_outputs_of_every_shape(programs, fixed):
    fit = CmdStanModel(stan_file=programs / "shapes.stan").sample(fixed_param=fixed, **QUICK)
    assert fit.m[0].tolist() == [[11, 12, 13], [21, 22, 23]]
    assert fit.z[0] == 1 + 2j and fit.infinite[0] == -np.inf
    assert fit.t[0][1].tolist() == [8, 9]


def test_faults_reach_the_user(model, programs, caplog):
    with pytest.raises(RuntimeError, match=r"(?s)`x`.*`y`"):
        model.sample({"n": 2, "x": [1, 2, 3]}, **QUICK)

    program = programs / "faulty.stan"
    program.write_text("generated quantities { real<lower=0> x = normal_rng(0, 1); }")
    CmdStanModel(stan_file=program).sample(fixed_param=True, **QUICK)
    assert "faulty.stan:1:" in caplog.text

    program.write_text("model { real x }")
    with pytest.raises(ValueError, match=r"(?s)Syntax error.*faulty.stan:1:"):
        CmdStanModel(stan_file=program, force_compile=True)

    header = programs.parent / "mine.hpp"
    header.touch()
    with pytest.raises(ValueError, match="write its functions in Stan"):
        CmdStanModel(stan_file=model.stan_file, user_header=header, force_compile=True)


def test_formatting(programs):
    program = programs / "old.stan"
    cmdstanpy.format_stan_file(program, overwrite_file=True, canonicalize=True)
    for part in ["array[n] real y;", "// kept", "target += normal_lpdf(y[i] | mu, 1);"]:
        assert part in program.read_text()


def test_an_executable_from_elsewhere_is_rebuilt_on_request(model):
    shutil.copy(shutil.which("true"), model.exe_file)
    rebuilt = CmdStanModel(stan_file=model.stan_file, force_compile=True)
    assert "stannic_version" in rebuilt.exe_info()
    cmdstanpy.rebuild_cmdstan(progress=False)


def test_a_metric_that_is_more_than_diagonal_is_read_as_its_diagonal(model):
    x = np.linspace(19, 21, 200)
    fit = model.sample({"n": 200, "x": x, "y": 1 + 2 * x + np.sin(99 * x)}, seed=1, chains=2)
    assert fit.method_variables()["n_leapfrog__"].mean() < 10
    assert fit.inv_metric[:, :2].mean(axis=0) == approx(fit.beta.var(axis=0), rel=0.6)
    assert arviz.from_cmdstan(fit.csv_files).posterior["sigma"].shape == (2, 1000)
