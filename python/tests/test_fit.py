"""What a fit gives, and how it is stored."""

import io
import json
import pickle
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import stannic


def test_draws_are_new_arrays_by_name(fit):
    assert fit.variables[:3] == ["beta", "sigma", "variance"] and "lp__" in fit
    assert (fit["beta"].shape, fit.draws("beta").shape) == ((400, 2), (2, 200, 2))
    np.testing.assert_array_equal(fit["beta[2]"][200:], fit.draws("beta")[1, :, 1])
    np.testing.assert_array_equal(fit["same_sigma"], fit["sigma"])
    assert fit["count"].dtype == np.int64
    fit["sigma"][:] = 0
    assert dict(fit)["sigma"].min() > 0
    with pytest.raises(KeyError, match="is `beta` meant"):
        fit["betta"]


def test_a_failed_draw_is_nan_even_in_an_integer():
    code = 'generated quantities { int n = bernoulli_rng(0.5); if (n) reject("heads"); }'
    fit = stannic.Model(code=code).sample(chains=1, draws=20, seed=1)
    assert 0 < np.isnan(fit["n"]).sum() < 20
    assert "heads" in fit.warnings[0]


def test_the_summary_is_the_commands(fit, command, tmp_path):
    fit.save(tmp_path)
    for words, arguments in [
        ([], {}),
        (["--variables", "sigma", "beta[2]"], {"variables": ["sigma", "beta[2]"]}),
        (
            ["--variables", "beta", "--quantiles", "0.025,0.07"],
            {"variables": "beta", "quantiles": [0.025, 0.07]},
        ),
    ]:
        text = io.StringIO(command("summary", tmp_path, "--csv", *words))
        expected = pd.read_csv(text, index_col=0)
        pd.testing.assert_frame_equal(
            fit.summary(**arguments), expected, rtol=1e-12, check_dtype=False
        )
    assert "beta[1]" in str(fit)
    with pytest.raises(ValueError, match="probability"):
        fit.summary(quantiles=[5, 95])


def test_an_approximation_has_no_rhat(model):
    assert model.laplace(draws=100, seed=1).summary("beta").rhat.isna().all()


def test_saving_replaces_a_fit_only_if_told_to(model, fit, tmp_path):
    fit.save(tmp_path)
    (tmp_path / "notes.txt").write_text("mine")
    mode = model.optimize(seed=1)
    with pytest.raises(FileExistsError):
        mode.save(tmp_path)
    assert stannic.read_fit(tmp_path).warnings == fit.warnings
    mode.save(tmp_path, overwrite=True)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["notes.txt", "optimize.csv"]
    with pytest.raises(stannic.FileError, match="notes.txt"):
        stannic.read_fit(tmp_path / "notes.txt")


def test_a_save_that_fails_leaves_the_earlier_fit(fit, tmp_path):
    resource = pytest.importorskip("resource")
    fit.save(tmp_path)
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (10_000, limits[1]))
    try:
        with pytest.raises(stannic.FileError, match="cannot write"):
            fit.save(tmp_path, overwrite=True)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


def test_a_fit_may_be_saved_beside_its_report(fit, tmp_path):
    fit.report(tmp_path / "report.html")
    fit.save(tmp_path)
    assert {path.stem for path in tmp_path.iterdir()} == {"chain_1", "chain_2", "report"}


def test_parquet_keeps_integers(fit, tmp_path):
    fit.save(tmp_path, format="parquet")
    assert stannic.read_fit(tmp_path)["count"].dtype == np.int64


def test_a_file_may_have_only_some_elements(tmp_path):
    (tmp_path / "some.csv").write_text("lp__,b.2,b.900000000,m.1.1,m.1.2\n0,1,2,3,4\n")
    fit = stannic.read_fit(tmp_path / "some.csv")
    assert fit.variables == ["b[2]", "b[900000000]", "m"]
    assert (fit["b[2]"].tolist(), fit["m"].tolist()) == ([1], [[[3, 4]]])


def test_loo_and_compare_are_the_commands(model, data, fit, command, tmp_path):
    fit.save(tmp_path)
    loo, expected = fit.loo(), json.loads(command("loo", tmp_path, "--json"))
    for name in ("elpd_loo", "se_elpd_loo", "p_loo", "looic"):
        assert getattr(loo, name) == expected[name]
    assert loo.pointwise.elpd_loo.sum() == pytest.approx(loo.elpd_loo)
    wide = model.with_data({**data, "x": [0] * 8}).sample(chains=1, warmup=100, draws=100, seed=1)
    table = stannic.compare({"wide": wide, "line": fit})
    assert list(table.index) == ["line", "wide"] and table.elpd_diff["wide"] < 0
    fewer = model.with_data({"N": 2, "x": [0, 1], "y": [0, 1]}).sample(chains=1, draws=50, seed=1)
    with pytest.raises(ValueError, match="different numbers"):
        stannic.compare({"line": fit, "fewer": fewer})
    with pytest.raises(TypeError, match="'failed' must be a fit"):
        stannic.compare({"line": fit, "failed": stannic.FitError()})


def test_loo_warns_of_quantities_generated_with_other_data(model, data, fit, tmp_path):
    def is_doubted(generated):
        return any("other data" in warning for warning in generated.loo().warnings)

    fit.save(tmp_path / "fit")
    assert not is_doubted(model.with_data(data).generate(tmp_path / "fit"))
    held_out = model.with_data({**data, "y": data["y"][::-1]}).generate(tmp_path / "fit")
    held_out.save(tmp_path / "new")
    assert is_doubted(held_out) and is_doubted(stannic.read_fit(tmp_path / "new"))


def test_a_report_has_the_data_only_with_its_model(model, fit, tmp_path):
    page, bare = tmp_path / "report.html", pickle.loads(pickle.dumps(fit))
    fit.report(page)
    whole = page.read_text()
    bare.report(page)
    assert "not given" in page.read_text() and "not given" not in whole
    bare.report(page, model=model)
    assert page.read_text() == whole
    page.write_text("mine")
    with pytest.raises(FileExistsError):
        fit.report(page)


def test_arviz_gets_its_own_names(fit, data):
    arviz = pytest.importorskip("arviz")
    result = fit.to_arviz(
        log_likelihood="log_lik",
        posterior_predictive={"y": "y_rep"},
        observed_data={"y": data["y"]},
        coords={"term": ["intercept", "slope"]},
        dims={"beta": ["term"]},
    )
    np.testing.assert_array_equal(result.posterior.beta.sel(term="slope"), fit.draws("beta[2]"))
    assert not {"log_lik", "y_rep", "lp__"} & set(result.posterior.data_vars)
    assert result.sample_stats.diverging.dtype == bool
    assert {"lp", "energy", "tree_depth", "n_steps"} < set(result.sample_stats.data_vars)
    assert result.posterior_predictive.y.shape == result.log_likelihood.log_lik.shape == (2, 200, 8)
    assert float(arviz.rhat(result, var_names="sigma").sigma) == pytest.approx(
        fit.summary().rhat["sigma"]
    )


def test_arviz_gets_the_parts_of_a_tuple():
    pytest.importorskip("arviz")
    model = stannic.Model(code="generated quantities { real x = 0; tuple(real, real) t = (1, 2); }")
    result = model.sample(chains=1, draws=5).to_arviz(posterior_predictive={"y": "t"})
    assert list(result.posterior.data_vars) == ["x"]
    assert result.posterior_predictive["y.2"].values.tolist() == [[2] * 5]


def test_pickles_need_no_files_and_hold_only_declared_data(tmp_path):
    (tmp_path / "part.stan").write_text("x ~ normal(sum(m[2]) + t[2].2, 1);")
    (tmp_path / "m.stan").write_text(
        "data { matrix[2, 3] m; array[2] tuple(int, real) t; }\n"
        "parameters { real x; }\nmodel {\n#include part.stan\n}"
    )
    data = {"m": [[1, 2, 3], [4, 5, 6]], "t": [(1, 2), (3, 4)], "private": [1234.5]}
    stored = pickle.dumps(stannic.Model(tmp_path / "m.stan", data))
    for path in tmp_path.iterdir():
        path.unlink()
    assert b"private" not in stored
    assert pickle.loads(stored).log_density_gradient([0])[1] == [19]


def test_pickles_of_version_1_open():
    """The file is never made again: it stands for those that users have."""
    model, fit, mode = pickle.loads((Path(__file__).parent / "version_1.pickle").read_bytes())
    assert model.log_density_gradient([0])[1] == [3.5]
    assert (fit.seed, fit.shape, fit.variables) == (1, (2, 4), ["x", "n", "none", "same"])
    assert fit["n"].tolist() == [[1, 2]] * 8 and fit["none"].shape == (8, 0)
    assert fit.draws("x", warmup=True).shape == (2, 3)
    assert fit.summary("same")["mean"].item() == pytest.approx(fit["x"].mean())
    assert "too few" in fit.warnings[0]
    assert mode["x"] == pytest.approx(3.5)


def test_a_damaged_or_later_pickle_is_refused(fit):
    restore, (stored,) = fit.__reduce__()
    for damaged in (stored[:-1], stored[:40], stored + b"0", b""):
        with pytest.raises(stannic.FileError, match="damaged"):
            restore(damaged)
    with pytest.raises(stannic.FileError, match="later release"):
        restore(stored.replace(b"stannic fit 1", b"stannic fit 12"))


def test_importing_and_sampling_leave_the_large_packages_alone():
    script = """
import sys, stannic
stannic.Model(code="data { vector[1] v; }", data={"v": [1]}).sample(draws=10)
assert not {"pandas", "arviz", "IPython"} & set(sys.modules)"""
    subprocess.run([sys.executable, "-c", script], check=True)
