"""Many fits: the same from any executor, and a failure loses nothing else."""

import multiprocessing
import os
import signal
import threading
import time
from concurrent.futures import BrokenExecutor, ProcessPoolExecutor, ThreadPoolExecutor

import numpy as np
import pytest
import stannic

SHORT = {"chains": 2, "warmup": 50, "draws": 20, "seed": 5}


def draws(results):
    return [one["beta"].tolist() if isinstance(one, stannic.Fit) else type(one) for one in results]


def processes(count):
    return ProcessPoolExecutor(count, multiprocessing.get_context("spawn"))


@pytest.fixture
def datasets(data, files):
    unusable = {**data, "y": threading.Lock()}
    return [data, {**data, "N": 0}, files[1], unusable, "absent.json", {**data, "spare": lambda: 0}]


def test_failures_keep_their_places(model, datasets):
    with pytest.warns(stannic.StanWarning) as caught:
        results = stannic.fit_many(model, datasets, **SHORT)
    fit, fault = stannic.Fit, stannic.DataError
    assert list(map(type, results)) == [fit, fault, fit, fault, FileNotFoundError, fit]
    assert len(caught) == 2 and "3 of 6 fits failed" in str(caught[0].message)


def test_any_executor_gives_the_same(model, datasets):
    expected = stannic.fit_many(model, datasets, **SHORT)
    assert draws(stannic.fit_many(model, iter(datasets), threads=1, **SHORT)) == draws(expected)
    for executor in (ThreadPoolExecutor(3), processes(1)):
        with executor:
            results = stannic.fit_many(model, datasets, executor=executor, **SHORT)
        assert draws(results) == draws(expected)
        assert results[0].warnings == expected[0].warnings
        assert str(results[1]) == str(expected[1])


def test_no_two_fits_share_a_stream(model, data):
    studies = [stannic.fit_many(model, [data] * 4, **SHORT | {"seed": seed}) for seed in (1, 2)]
    fits = studies[0] + studies[1]
    for name in ("drawn_shift", "sigma"):
        assert len({fit[name][0] for fit in fits}) == 8
    alone = model.sample(**SHORT | {"seed": fits[2].seed})
    np.testing.assert_array_equal(alone["y_rep"], fits[2]["y_rep"])


def test_a_generator_may_reuse_its_array_and_may_fail():
    def datasets():
        buffer = np.zeros(1)
        for value in range(5):
            buffer[0] = value
            yield {"v": buffer}
        raise ZeroDivisionError

    model = stannic.Model(code="data { vector[1] v; } generated quantities { real seen = v[1]; }")
    *fits, last = stannic.fit_many(model, datasets(), draws=1)
    assert [fit["seen"][0] for fit in fits] == [0, 1, 2, 3, 4]
    assert isinstance(last, ZeroDivisionError)


def test_a_mistake_in_the_call_is_raised(model, data):
    assert stannic.fit_many(model, []) == []
    with pytest.raises(TypeError, match="samples"):
        stannic.fit_many(model, [data], samples=10)
    with pytest.raises(ValueError, match="chains"):
        stannic.fit_many(model, [data], chains=0)
    with pytest.raises(TypeError, match="executor"):
        stannic.fit_many(model, [data], executor=4)
    with pytest.raises(TypeError, match="list of data sets"):
        stannic.fit_many(model, data)


class Doomed(ProcessPoolExecutor):
    """Its worker exits in place of the third task."""

    submitted = 0

    def submit(self, task):
        self.submitted += 1
        return super().submit(os._exit, 1) if self.submitted == 3 else super().submit(task)


def test_a_broken_pool_keeps_what_was_done_and_can_be_resumed(model, data):
    with Doomed(1, multiprocessing.get_context("spawn")) as pool:
        results = stannic.fit_many(model, [data] * 5, executor=pool, **SHORT)
    expected = stannic.fit_many(model, [data] * 5, **SHORT)
    assert draws(results[:2]) == draws(expected[:2])
    assert all(isinstance(result, BrokenExecutor) for result in results[2:])
    assert draws(stannic.fit_many(model, [data] * 5, resume=results, **SHORT)) == draws(expected)


@pytest.mark.skipif(os.name != "posix", reason="needs SIGKILL")
def test_a_cluster_survives_the_loss_of_a_worker(model, data, datasets, tmp_path):
    distributed = pytest.importorskip("distributed")
    many = [data] * 40
    with (
        distributed.LocalCluster(
            n_workers=2,
            threads_per_worker=1,
            host="127.0.0.1",
            dashboard_address=None,
            scheduler_kwargs={"dashboard_address": "127.0.0.1:0"},
            local_directory=tmp_path,
        ) as cluster,
        distributed.Client(cluster) as client,
    ):
        results = stannic.fit_many(model, datasets, executor=client.get_executor(), **SHORT)
        assert draws(results) == draws(stannic.fit_many(model, datasets, **SHORT))

        address, victim = next(iter(client.run(os.getpid).items()))

        def killing_part_way():
            yield from many[:20]
            # Stopped, it is given tasks that it will never finish.
            os.kill(victim, signal.SIGSTOP)
            yield from many[20:]
            try:
                for _ in range(500):
                    if client.processing().get(address):
                        return
                    time.sleep(0.02)
                pytest.fail("the worker was given no task")
            finally:
                os.kill(victim, signal.SIGKILL)

        results = stannic.fit_many(model, killing_part_way(), executor=client, **SHORT)
        assert victim not in client.run(os.getpid).values()
    assert draws(results) == draws(stannic.fit_many(model, many, **SHORT))


def test_the_command_repeats_one_of_many_fits(model, files, command, tmp_path):
    [fit] = stannic.fit_many(model, [files[1]], seed=1, draws=20)
    assert fit.seed > 2**53
    command(
        "sample", files[0], "--data", files[1], "-o", tmp_path, "--seed", fit.seed, "--draws", 20
    )
    again = stannic.read_fit(tmp_path)
    assert again.seed == fit.seed and draws([again]) == draws([fit])
