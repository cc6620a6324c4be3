"""An exception for each way that a call can fail."""

from collections.abc import Sequence

from ._records import Diagnostic


class Error(Exception):
    """Any failure that the library reports. A refused call has changed nothing."""

    diagnostics: Sequence[Diagnostic] = ()


class InvalidError(Error, ValueError):
    """A wrong argument: misnamed, mistyped or misaligned."""


class RangeError(Error, IndexError):
    """An offset, length or device count past the end of its array."""


class LimitError(Error):
    """More than the device or the library allows."""


class UnsupportedError(Error):
    """A feature that the device lacks."""


class CompileError(Error):
    """A kernel's source is wrong. `diagnostics` has the compiler's messages."""


class FileError(Error, OSError):
    """A file could not be read or written."""


class NoDeviceError(Error):
    """No device matches, or none opens."""


class OutOfMemoryError(Error, MemoryError):
    """The host or the device is out of memory."""


class DeviceLostError(Error):
    """The device stopped, and its arrays are gone. Another can be opened."""


_BY_STATUS: dict[int, type[Error]] = {
    1: InvalidError,
    2: RangeError,
    3: LimitError,
    4: UnsupportedError,
    5: CompileError,
    6: FileError,
    7: NoDeviceError,
    8: OutOfMemoryError,
    9: OutOfMemoryError,
    10: DeviceLostError,
}


def exception_for(status: int, message: str, diagnostics: Sequence[Diagnostic]) -> Error:
    error = _BY_STATUS.get(status, Error)(message)
    error.diagnostics = diagnostics
    return error
