"""A model and many data sets in; a fit or an exception for each out, from any executor."""

from __future__ import annotations

import inspect
import os
import queue
import threading
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence, Sized
from concurrent.futures import CancelledError, Executor, Future, ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any, Protocol, runtime_checkable

from . import _progress, _stannic
from ._data import Data, named_columns
from ._errors import Interrupted, warn
from ._fit import Fit, wrap
from ._model import Model, stored_program
from ._progress import Progress

# Seconds between looks at the progress bar, and on some systems at Ctrl-C.
TICK = 0.1


@runtime_checkable
class Cluster(Protocol):
    """Dask's `distributed.Client`."""

    def get_executor(self, **options: Any) -> Executor: ...


@dataclass(eq=False, repr=False)
class Task:
    """One fit, with all that it needs but the package."""

    # Dask shows its tasks under this.
    __name__ = "stannic"

    program: bytes
    data: bytes
    options: dict[str, Any]

    def __call__(self, tick: Callable[[int, int], None] | None = None) -> Fit:
        program = stored_program(self.program)
        model = _stannic.Model(program, [self.data], self.options["seed"], tick)
        return wrap(model.sample(self.options, tick))


def fit_many(
    model: Model,
    datasets: Iterable[Data],
    *,
    executor: Executor | Cluster | None = None,
    seed: int | None = None,
    resume: Sequence[Fit | Exception] = (),
    progress: Progress = None,
    **options: Any,
) -> list[Fit | Exception]:
    """Samples the model for each data set, with the `options` of `Model.sample`.

    The results are in order, and a failure is its exception, in its place. Each data set has its
    own seed, which follows from `seed` and its position alone. The work is done by local threads,
    of which `threads` gives the number, or by an `executor`, where it gives those of each fit.

    `resume` takes earlier results, keeps their fits and makes only the others. Ctrl-C raises
    `Interrupted`, whose `results` are those so far.
    """
    if isinstance(datasets, (str, os.PathLike, Mapping)) or named_columns(datasets) is not None:
        raise TypeError("datasets must be a list of data sets, or another iterable of them")
    if not isinstance(model, Model):
        raise TypeError(f"model must be a stannic.Model, not {type(model)}")
    if not (executor is None or hasattr(executor, "submit")):
        raise TypeError(f"executor must be an Executor or a Dask client, not {type(executor)}")
    total = len(datasets) if isinstance(datasets, Sized) else 0
    if total and len(resume) > total:
        raise ValueError(f"resume has {len(resume)} results, but there are {total} data sets")
    seed = int.from_bytes(os.urandom(8), "little") if seed is None else seed
    arguments = inspect.signature(model.sample).bind(seed=seed, **options)
    arguments.apply_defaults()
    options = model._options(arguments.arguments)
    _stannic.check_sample(options)

    study: Study
    if executor is None:
        threads = options["threads"] or _stannic.cores()
        options["threads"] = max(1, threads // total) if total else 1
        study = LocalStudy(resume, threads)
    else:
        options["threads"] = options["threads"] or 1
        # Unless they are called impure, Dask takes equal tasks for one.
        pool = executor.get_executor(pure=False) if isinstance(executor, Cluster) else executor
        study = Study(resume, pool)
    program = model._program.to_bytes()

    def task(index: int, data: Data) -> Task:
        packed = model._program.pack(model._sources(data))
        return Task(program, packed, options | {"seed": _stannic.seed_for(seed, index)})

    with _progress.shown(progress, "fit_many") as tick:
        results = study.run(
            iter(datasets), task, lambda done: tick and tick(done, total or len(study.results))
        )
    report(results)
    return results


class Study:
    """The results so far, and the futures of the others."""

    def __init__(self, earlier: Sequence[Fit | Exception], executor: Executor) -> None:
        self.executor = executor
        self.most_pending = float("inf")
        self.results = list(earlier)
        self.done = 0
        self.pending: dict[Future[Fit], int] = {}
        self.finished: queue.SimpleQueue[Future[Fit]] = queue.SimpleQueue()

    def submit(self, task: Task) -> Future[Fit]:
        return self.executor.submit(task)

    def close(self) -> None:
        for future in self.pending:
            future.cancel()

    def run(
        self,
        datasets: Iterator[Data],
        task: Callable[[int, Data], Task],
        tick: Callable[[int], object],
    ) -> list[Fit | Exception]:
        try:
            for index, data in self.numbered(datasets):
                self.start(index, data, task)
                self.wait(self.most_pending, tick)
            self.wait(0, tick)
            return self.results
        except KeyboardInterrupt:
            for future in [future for future in self.pending if future.done()]:
                self.collect(future)
            count = sum(isinstance(result, Fit) for result in self.results)
            interrupted = Interrupted(
                f"{count} fits were finished. They are in this exception's `results` (at a prompt, "
                "`sys.last_value.results`), and fit_many(..., resume=results) goes on from them."
            )
            interrupted.results = self.results
            raise interrupted from None
        finally:
            self.close()

    def numbered(self, datasets: Iterator[Data]) -> Iterator[tuple[int, Data]]:
        """If the iterator itself fails, its exception is the last result."""
        count = 0
        try:
            for data in datasets:
                yield count, data
                count += 1
        except Exception as error:
            if count == 0 or count < len(self.results):
                raise
            self.results.append(error)

    def start(self, index: int, data: Data, task: Callable[[int, Data], Task]) -> None:
        if index == len(self.results):
            self.results.append(CancelledError("the data set was not fitted"))
        if isinstance(self.results[index], Fit):
            self.done += 1
            return
        try:
            future = self.submit(task(index, data))
        except Exception as error:  # noqa: BLE001
            self.results[index] = error
            self.done += 1
            return
        self.pending[future] = index
        future.add_done_callback(self.finished.put)

    def wait(self, most_pending: float, tick: Callable[[int], object]) -> None:
        while len(self.pending) > most_pending or not self.finished.empty():
            try:
                self.collect(self.finished.get(timeout=TICK))
            except queue.Empty:
                pass
            tick(self.done)

    def collect(self, future: Future[Fit]) -> None:
        index = self.pending[future]
        error = (
            CancelledError("the executor cancelled the fit")
            if future.cancelled()
            else future.exception()
        )
        if error is None:
            self.results[index] = future.result()
        else:
            # A worker process may have had the Ctrl-C, or have been told to exit.
            self.results[index] = (
                error if isinstance(error, Exception) else CancelledError(repr(error))
            )
        del self.pending[future]
        self.done += 1


class LocalStudy(Study):
    """The same on threads of its own, which stop when it does."""

    def __init__(self, earlier: Sequence[Fit | Exception], threads: int) -> None:
        super().__init__(earlier, ThreadPoolExecutor(threads, "stannic"))
        # Data sets are read only a little ahead of their fits.
        self.most_pending = 4 * threads
        self.closed = threading.Event()

    def submit(self, task: Task) -> Future[Fit]:
        return self.executor.submit(task, self.heed)

    def heed(self, done: int, total: int) -> None:
        if self.closed.is_set():
            raise CancelledError

    def close(self) -> None:
        self.closed.set()
        self.executor.shutdown(wait=not self.pending, cancel_futures=True)


def report(results: Sequence[Fit | Exception]) -> None:
    """One warning for all the failures, and one for all the fits that have warnings."""
    failed = [
        (at, f"{type(own).__name__}: {own}")
        for at, own in enumerate(results)
        if not isinstance(own, Fit)
    ]
    doubtful = [
        (at, own.warnings[0])
        for at, own in enumerate(results)
        if isinstance(own, Fit) and own.warnings
    ]
    for found, what in (
        (failed, "failed, and are exceptions in the results"),
        (doubtful, "have `warnings`"),
    ):
        if found:
            at, first = found[0]
            message = (
                f"{len(found)} of {len(results)} fits {what}. The first, results[{at}]: {first}"
            )
            warn([message], depth=2)
