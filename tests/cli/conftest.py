"""Runs the command line that SHOAL_PROGRAM names, in a fresh folder for each test."""

import os
import subprocess
from pathlib import Path

import pytest

PROGRAM = Path(os.environ["SHOAL_PROGRAM"]).resolve()


class Shoal:
    program = PROGRAM

    def call(self, status, args, **options):
        options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, **options}
        result = subprocess.run([PROGRAM, *map(str, args)], timeout=120, **options)
        errors = result.stderr.decode(errors="replace")
        # A sanitizer's report also ends in status 1.
        assert "Sanitizer" not in errors, errors
        assert "runtime error" not in errors, errors
        assert result.returncode == status, errors
        return (result.stdout or b"").decode(), errors

    def __call__(self, *args, **options):
        """Standard output of a command that must succeed."""
        return self.call(0, args, **options)[0]

    def error(self, *args, status=1, **options):
        """Standard error of a command that must fail, and print nothing else."""
        printed, errors = self.call(status, args, **options)
        assert printed == ""
        assert "error: " in errors
        return errors

    def glsl(self, declarations, body="", name="k.comp"):
        """Writes a kernel, in which `i` is the thread's index."""
        Path(name).write_text(
            "#version 450\n"
            "#extension GL_EXT_shader_explicit_arithmetic_types : enable\n"
            f"layout(local_size_x = 4) in;\n{declarations}\n"
            f"void main() {{ uint i = gl_GlobalInvocationID.x; {body} }}\n"
        )
        return name


@pytest.fixture
def shoal(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return Shoal()
