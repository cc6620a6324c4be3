"""Timing a device's work."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Self

from . import _native
from ._native import Device
from ._records import Timing


class Profile:
    """Times each dispatch, pass, copy and scope of a `with` block, and waits for them at its end.

    `timings` then has them by label, and printing the profile gives a table.
    """

    def __init__(
        self, device: Device | None = None, *, trace: str | os.PathLike[str] | None = None
    ):
        """With `trace`, the block is also saved there as a Chrome trace, which Perfetto opens."""
        self.timings: dict[str, Timing] = {}
        self._device = device or _native.default_device()
        self._trace = trace
        self._table = ""

    def __enter__(self) -> Self:
        _native.profiler_start(self._device)
        return self

    def __exit__(self, raised: type[BaseException] | None, *details: object) -> None:
        _native.profiler_stop(self._device)
        if raised:
            return
        self._device.finish()
        self.timings, self._table = _native.timings(self._device)
        if self._trace:
            Path(self._trace).write_bytes(_native.trace(self._device))

    def __str__(self) -> str:
        return self._table


@contextmanager
def scope(name: str, device: Device | None = None) -> Iterator[None]:
    """Names a stretch of work, for a Profile and for tools such as RenderDoc. Scopes nest."""
    _native.scope(device, name)
    try:
        yield
    finally:
        _native.scope(device, None)
