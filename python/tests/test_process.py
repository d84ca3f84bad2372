"""Signals, progress, other threads and forks."""

import multiprocessing
import os
import signal
import subprocess
import sys
import threading

import pytest
import stannic

posix = pytest.mark.skipif(os.name != "posix", reason="needs signals and fork")

ENDLESS = {"chains": 2, "draws": 2_000_000_000, "thin": 1_000_000_000}
PRELUDE = f"""
import signal, stannic
signal.signal(signal.SIGINT, signal.default_int_handler)
model = stannic.Model(code="parameters {{ real x; }} model {{ x ~ std_normal(); }}")
endless = {ENDLESS}
"""


def interrupt(script):
    """Sends Ctrl-C once the script has printed a line, and returns what it prints after that."""
    with subprocess.Popen(
        [sys.executable, "-u", "-c", PRELUDE + script], stdout=subprocess.PIPE
    ) as process:
        try:
            process.stdout.readline()
            process.send_signal(signal.SIGINT)
            output, _ = process.communicate(timeout=60)
        finally:
            process.kill()
    assert process.returncode == 0
    return output.decode().splitlines()[-1]


@posix
@pytest.mark.parametrize(
    "work",
    [
        "model.sample(**endless, progress=lambda done, total: done and print())",
        """stannic.Model(code='transformed data { print(""); while (1) { } }', data={})""",
    ],
)
def test_ctrl_c_stops_a_run_and_leaves_the_package_usable(work):
    script = f"""
try:
    {work}
except KeyboardInterrupt:
    print(model.sample(chains=1, draws=2000, seed=1).shape)"""
    assert interrupt(script) == "(1, 2000)"


def test_ctrl_c_keeps_the_draws_so_far(model, tmp_path):
    def progress(done, total):
        if done > 1000:
            raise KeyboardInterrupt

    options = {"warmup": 50, "thin": 100, "save_warmup": True, "keep": "sigma", "seed": 1}
    with pytest.raises(stannic.Interrupted) as caught:
        model.sample(chains=2, draws=10**8, threads=1, progress=progress, **options)
    fit = caught.value.fit
    chains, draws = fit.shape
    assert chains == 1 and f"first {draws} draws of 1 of its 2 chains" in fit.warnings[0]
    whole = model.sample(chains=1, draws=100 * draws, **options)
    fit.save(tmp_path)
    assert list(stannic.read_fit(tmp_path)["sigma"]) == list(fit["sigma"]) == list(whole["sigma"])


@posix
def test_ctrl_c_keeps_the_fits_that_are_done():
    script = """
model = stannic.Model(code="data { int n; } transformed data { while (n) { } }")
try:
    stannic.fit_many(model, [{"n": 0}, {"n": 1}, {"n": 0}], threads=1, draws=9,
                     progress=lambda done, total: done and print())
except KeyboardInterrupt as interrupted:
    so_far = interrupted.results
    results = stannic.fit_many(model, [{"n": 0}] * 3, draws=9, resume=so_far)
    print(*(type(one).__name__ for one in so_far + results), results[0] is so_far[0])"""
    assert interrupt(script) == "Fit CancelledError CancelledError Fit Fit Fit True"


def test_other_threads_run_meanwhile_and_a_callback_may_stop_the_run(model):
    began, answered = threading.Event(), threading.Event()
    threading.Thread(target=lambda: began.wait() and answered.set()).start()
    seen = []

    def progress(done, total):
        seen.append((done, total))
        began.set()
        if done and answered.is_set():
            raise InterruptedError

    with pytest.raises(InterruptedError):
        model.sample(**ENDLESS, progress=progress)
    assert 0 < seen[-1][0] < seen[-1][1] == 2 * 2_000_001_000


@posix
def test_a_terminal_gets_a_bar():
    import pty

    ours, theirs = pty.openpty()
    with subprocess.Popen(
        [sys.executable, "-c", PRELUDE + "model.sample(**endless)"], stderr=theirs
    ) as process:
        os.close(theirs)
        try:
            assert os.read(ours, 100).startswith(b"\rsample [")
        finally:
            process.kill()
            os.close(ours)


def short_fit(model):
    return model.sample(chains=2, warmup=20, draws=10), model.log_density([0, 0, 0])


@posix
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_forked_children_work_and_have_seeds_of_their_own(model):
    parent, value = short_fit(model)
    with multiprocessing.get_context("fork").Pool(1, maxtasksperchild=1) as pool:
        results = pool.map_async(short_fit, [model] * 2, chunksize=1).get(60)
    assert [own for _, own in results] == [value] * 2
    assert all(isinstance(fit, stannic.Fit) for fit, _ in results)
    assert len({parent.seed, *(fit.seed for fit, _ in results)}) == 3
