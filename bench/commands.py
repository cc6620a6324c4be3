"""The command line, from a process's start to its end, beside the same jobs as NumPy scripts."""

import subprocess
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

import numpy as np
from timing import Bench

KERNELS = Path(__file__).resolve().parent / "kernels"


class Job(NamedTuple):
    arguments: str
    script: str  # Prints the same, or saves the same in out.npy.


JOBS = {
    "sum": Job("reduce --op sum in.npy", "print(x.sum(dtype=x.dtype))"),
    "scan": Job("scan in.npy -o out.npy", "np.save('out.npy', x.cumsum(dtype=x.dtype))"),
    "sort": Job("sort in.npy -o out.npy", "x.sort(); np.save('out.npy', x)"),
    "run": Job(
        "run step.comp --threads {size} before=in.npy after=zeros:{size} --out after=out.npy",
        "x += 1; np.save('out.npy', x)",
    ),
}


class Process:
    """Runs a command in a folder when it is called, and keeps what that prints."""

    def __init__(self, folder: Path, *command: str | Path) -> None:
        self._folder, self._command = folder, command
        self.printed = b""

    def __call__(self) -> None:
        (self._folder / "out.npy").unlink(missing_ok=True)
        self.printed = subprocess.check_output(self._command, cwd=self._folder)

    def result(self) -> bytes:
        return self.printed or np.load(self._folder / "out.npy").tobytes()


def time_job(bench: Bench, folder: Path, name: str, size: int) -> None:
    work, job = f"{name}.command", JOBS[name]
    script = f"import numpy as np; x = np.load('in.npy'); {job.script}"
    theirs = Process(folder, sys.executable, "-c", script)
    bench.measure(work, size, theirs, lambda: True, library="numpy")
    expected = theirs.result()
    ours = Process(folder, "shoal", *job.arguments.format(size=size).split())
    bench.measure(work, size, ours, lambda: ours.result() == expected)


def time_check(bench: Bench, kernel: Path) -> None:
    check = Process(KERNELS, "shoal", "check", kernel)
    work = f"check_{kernel.suffix[1:]}.command"
    bench.measure(work, kernel.stat().st_size, check, lambda: b"workgroup:" in check.printed)


def main() -> None:
    bench = Bench("shoal", "a new process", lambda: None, least_samples=2)
    for name in ("matmul.wgsl", "matmul.comp"):
        time_check(bench, KERNELS / name)
    random = np.random.default_rng(1)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "step.comp").symlink_to(KERNELS / "step.comp")
        for size in bench.sizes:
            np.save(folder / "in.npy", random.integers(1 << 32, size=size, dtype=np.uint32))
            for job in JOBS:
                if bench.wants(f"{job}.command"):
                    time_job(bench, folder, job, size)
    sys.exit(bench.wrong)


if __name__ == "__main__":
    main()
