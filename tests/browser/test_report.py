"""The report, opened as a file in a real browser."""

import subprocess

import pytest

HOSTILE = "<img src=x onerror=alert(1)>\"'><script>alert(2)<!--&amp;"

# The eight schools, centred, so that there are divergences to draw.
PROGRAM = """
data { vector[8] y; vector[8] sigma; }
parameters { real mu; real<lower=0> tau; vector[8] theta; }
model { mu ~ normal(0, 5); tau ~ cauchy(0, 5); theta ~ normal(mu, tau); y ~ normal(theta, sigma); }
generated quantities {
  array[8] real y_rep = normal_rng(theta, sigma);
  vector[8] log_lik;
  for (j in 1:8) log_lik[j] = normal_lpdf(y[j] | theta[j], sigma[j]);
  real a_name_that_is_far_too_long_for_the_margin_of_any_plot_or_the_width_of_a_phone = mu * tau;
}
"""
DATA = '{"y": [28, 8, -3, 7, -1, 1, 18, 12], "sigma": [15, 10, 16, 11, 9, 11, 10, 18]}'


@pytest.fixture(scope="module")
def report(stannic, tmp_path_factory):
    folder = tmp_path_factory.mktemp("fit")
    program, data = f"{HOSTILE}.stan", f"{HOSTILE}.json"
    (folder / program).write_text(PROGRAM)
    (folder / data).write_text(DATA)
    options = ["--seed=1", "--warmup=150", "--draws=150", "--adapt-delta=0.5", "--no-checkpoint"]
    command = [stannic, "sample", program, "--data", data, "-o", HOSTILE, "--report", *options]
    subprocess.run(command, cwd=folder, check=True, capture_output=True)
    return folder / HOSTILE / "report.html"


@pytest.mark.parametrize("width", [1200, 360])
def test_it_is_drawn_with_no_request_and_no_complaint(browser, report, width):
    browser.open(report, width)
    sections = browser.evaluate(
        "[...document.querySelectorAll('section')].filter(s => s.querySelector('svg'))"
        ".map(s => s.id)"
    )
    assert sections == ["intervals", "marginals", "pairs", "predictive", "loo"]
    assert browser.evaluate(
        "[...document.querySelectorAll('svg')].every(s => s.getBoundingClientRect().width > 120)"
    )
    assert browser.evaluate("document.querySelector('#pairs path.divergent').getBBox().width") > 0
    assert browser.evaluate("document.documentElement.scrollWidth") <= width

    requests = [event["request"]["url"] for event in browser.seen("Network.requestWillBeSent")]
    assert len([url for url in requests if not url.startswith("data:")]) == 1
    for complaint in ["Log.entryAdded", "Runtime.consoleAPICalled", "Runtime.exceptionThrown"]:
        assert browser.seen(complaint) == []


def test_names_stay_text(browser, report):
    browser.open(report, 1200)
    assert browser.evaluate("document.querySelectorAll('img, script').length") == 0
    assert browser.evaluate("document.title") == f"{HOSTILE}_model"
    header = browser.evaluate("document.querySelector('header').textContent")
    assert header.count(HOSTILE) == 3
    assert HOSTILE in browser.evaluate("document.querySelector('#predictive').textContent")
