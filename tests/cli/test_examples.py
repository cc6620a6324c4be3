"""Runs the examples, which lie beside the command line, from another folder."""

import os
import subprocess

import numpy as np
import pytest
from conftest import PROGRAM
from test_images import GREY, RGBA, load_png, save_png

pytestmark = pytest.mark.usefixtures("shoal")

MPIEXEC = os.environ.get("SHOAL_MPIEXEC")
# The ranks stay on this machine, under MPICH and Open MPI.
LOCAL_MPI = {
    "HYDRA_LAUNCHER": "fork",
    "HYDRA_IFACE": "lo",
    "UCX_TLS": "self,posix",
    "OMPI_MCA_pml": "ob1",
    "OMPI_MCA_btl": "self,vader",
    "OMPI_MCA_oob_tcp_if_include": "lo",
}


def start(name, *args, launcher=(), **environment):
    line = [*launcher, PROGRAM.with_name(f"example-{name}"), *map(str, args)]
    environment = {**os.environ, **environment}
    return subprocess.run(line, capture_output=True, text=True, timeout=120, env=environment)


def checked(*args, **options):
    """The output of an example that agrees with its own reference."""
    result = start(*args, **options)
    assert result.returncode == 0, result.stderr
    assert all(word in result.stdout for word in ("Device: ", "Time: ", "Checked: "))
    return result.stdout


def test_the_squares_are_summed():
    assert f" {sum(i * i for i in range(1000))}." in start("squares").stdout


def test_about_half_of_the_splats_are_seen_and_sorted():
    visible = int(checked("splats", 30001).split("Checked: the ")[1].split()[0])
    assert 12000 < visible < 18000


def test_every_fish_follows_its_neighbours_and_the_shoal_is_drawn():
    assert "Checked: 1001 fish" in checked("particles", "-o", "shoal.png", 1001)
    pixels = load_png("shoal.png")[..., :3].astype(int)
    assert pixels.shape == (900, 1600, 3)
    assert 0.02 < (pixels.max(axis=2) > 64).mean() < 0.8
    warmth = pixels[..., 0] - pixels[..., 2]
    assert warmth.min() < -64 < 64 < warmth.max()


def test_a_dull_ramp_is_stretched_over_all_levels():
    save_png("brume d'été.png", np.tile(np.arange(100, 151), (13, 1))[..., None], GREY)
    checked("photo", "-i", "brume d'été.png", "-o", "out.png")
    expected = 255 * (np.arange(51) + 0.5) / 51
    assert np.abs(load_png("out.png")[..., :3] - expected[:, None]).max() < 1


def test_the_filter_keeps_opacity():
    pixels = np.random.default_rng(1).integers(90, 160, (37, 53, 4))
    save_png("in.png", pixels, RGBA)
    checked("photo", "-i", "in.png")
    assert (load_png("photo.png")[..., 3] == pixels[..., 3]).all()


def test_the_filter_draws_its_own_input():
    checked("photo", 160)
    assert np.ptp(load_png("photo.png")[..., 1]) > 240


@pytest.mark.parametrize(("device", "side"), [("vulkan", 13), ("cpu", 13), ("cpu", 1)])
def test_the_solver_and_its_twins_converge(device, side):
    assert f"({device}:" in checked("solver", side, SHOAL_DEVICE=device)


@pytest.mark.skipif(not MPIEXEC, reason="MPI was not found, so example-summary is not built")
@pytest.mark.parametrize("requests", [1, 300001])
def test_two_ranks_agree_with_one_process(requests):
    printed = checked("summary", requests, launcher=(MPIEXEC, "-n", "2"), **LOCAL_MPI)
    assert printed.count("Device: ") == 2
    assert "on 2 ranks" in printed


@pytest.mark.parametrize(
    ("line", "message"),
    [(["splats", "12x"], "usage: example-splats"), (["photo", "-i", "no.png"], "read no.png")],
)
def test_a_wrong_argument_is_named(line, message):
    result = start(*line, SHOAL_DEVICE="cpu")
    assert result.returncode == 1
    assert message in result.stderr
