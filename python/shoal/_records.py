"""Plain values that the library describes itself with, or is given."""

from dataclasses import dataclass
from typing import Any, Literal, NamedTuple, get_args

import numpy as np


@dataclass(frozen=True)
class DeviceInfo:
    name: str
    backend: str
    index: int
    """Among its back end's devices, as in the selector "vulkan:1"."""
    kind: str
    driver: str
    memory_bytes: int
    features: list[str]
    limits: dict[str, int]


class MemoryUsage(NamedTuple):
    """Bytes in live arrays and scratch, and bytes taken from the driver."""

    used: int
    peak_used: int
    held: int
    peak_held: int


class Diagnostic(NamedTuple):
    """One message from a compiler. Lines and columns count from 1, and 0 means none."""

    severity: str
    file: str
    line: int
    column: int
    message: str
    formatted: str


class Binding(NamedTuple):
    """Something that a kernel declares. An image or a sampler has no dtype."""

    name: str
    kind: str
    access: str
    set: int
    binding: int
    dtype: np.dtype[Any] | None


class Timing(NamedTuple):
    """The device's time for one label or scope, over its latest 1,024 samples."""

    samples: int
    last_ns: int
    mean_ns: int
    median_ns: int
    min_ns: int
    max_ns: int


# Each lists its names in the order of the C enumeration.
Filter = Literal["linear", "nearest"]
Address = Literal["clamp", "repeat", "mirror", "border"]
DepthTest = Literal["none", "<", "==", "<=", ">", "!=", ">="]


def code(name: object, names: tuple[str, ...]) -> int:
    """The value in a C enumeration with these names."""
    if name not in names:
        raise ValueError(f"{name!r} is not one of {', '.join(map(repr, names))}")
    return names.index(name)


@dataclass(frozen=True)
class Sampler:
    """How a texture is sampled. `address` is for every axis, or a tuple for u, v and w."""

    filter: Filter = "linear"
    address: Address | tuple[Address, Address, Address] = "clamp"
    mip_filter: Filter | None = None
    depth_test: DepthTest = "none"


def sampler_codes(sampler: object) -> tuple[int, ...]:
    if not isinstance(sampler, Sampler):
        raise TypeError(f"it takes a shoal.Image or a shoal.Sampler, not {type(sampler).__name__}")
    filters = (sampler.filter, sampler.filter, sampler.mip_filter or sampler.filter)
    addresses = (sampler.address,) * 3 if isinstance(sampler.address, str) else sampler.address
    return (
        *(code(name, get_args(Filter)) for name in filters),
        *(code(name, get_args(Address)) for name in addresses),
        code(sampler.depth_test, get_args(DepthTest)),
    )
