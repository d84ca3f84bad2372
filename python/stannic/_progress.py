"""Counts in; a progress bar on a terminal or in a notebook out, which is gone when the work is."""

from __future__ import annotations

import html
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, TypeAlias

Tick: TypeAlias = Callable[[int, int], object]
Progress: TypeAlias = "bool | Tick | None"

WIDTH = 30
# Seconds between two updates. Work that takes less shows no bar.
INTERVAL = 0.2


@contextmanager
def shown(progress: Progress, label: str) -> Iterator[Tick | None]:
    """What to call with the work done and the whole, if there is anyone to tell."""
    if callable(progress):
        yield progress
        return
    if not (progress is None or isinstance(progress, bool)):
        raise TypeError(f"progress must be True, False or a function, not {progress!r}")
    display = notebook_display() if progress is not False else None
    is_terminal = sys.stderr is not None and getattr(sys.stderr, "isatty", bool)()
    if progress is False or not (progress or display or is_terminal):
        yield None
        return
    bar = Bar(label, display)
    try:
        yield bar.update
    finally:
        bar.clear()


def notebook_display() -> Any:
    """IPython's display module, if this is a kernel and not a terminal."""
    ipython = sys.modules.get("IPython")
    if ipython is None or getattr(ipython.get_ipython(), "kernel", None) is None:
        return None
    return __import__("IPython.display").display


class Bar:
    def __init__(self, label: str, display: Any) -> None:
        self.label, self.display = label, display
        self.began = self.drawn = time.monotonic()
        self.handle: Any = None
        self.length = 0

    def update(self, done: int, total: int) -> None:
        now = time.monotonic()
        if now - self.drawn < INTERVAL:
            return
        self.drawn = now
        count = f"{done}/{total}" if total else "starting"
        text = f"{count}, {now - self.began:.0f} s"
        if self.display is None:
            filled = WIDTH * done // max(total, 1)
            self.write(f"{self.label} [{'#' * filled:.<{WIDTH}}] {text}", "")
            return
        bar = f'<progress value="{done}" max="{max(total, 1)}"></progress>'
        page = {"text/html": f"{html.escape(self.label)} {bar} {text}", "text/plain": text}
        if self.handle is None:
            self.handle = self.display.display(page, raw=True, display_id=True)
        else:
            self.handle.update(page, raw=True)

    def write(self, line: str, end: str) -> None:
        sys.stderr.write(f"\r{line:<{self.length}}{end}")
        sys.stderr.flush()
        self.length = len(line)

    def clear(self) -> None:
        if self.handle is not None:
            self.handle.update({"text/html": "", "text/plain": ""}, raw=True)
        elif self.length:
            self.write("", "\r")
