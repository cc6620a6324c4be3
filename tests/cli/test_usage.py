import json
import os
from pathlib import Path

import pytest

COMMANDS = ["devices", "check", "compile", "run", "reduce", "scan", "sort", "cache"]


def test_help_lists_every_command_and_each_has_its_own(shoal):
    overview = shoal("--help")
    for command in COMMANDS:
        assert f"\n  {command} " in overview
        assert shoal(command, "-h").startswith(f"usage: shoal {command} ")


def test_version_is_printed(shoal):
    assert shoal("--version").startswith("shoal 0.")


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("", "no command"),
        ("frobnicate", "unknown command 'frobnicate'"),
        ("devices --colour", "unknown option '--colour'"),
        ("devices -x", "unknown option '-x'"),
        ("devices extra", "unexpected 'extra'"),
        ("devices --json=1", "--json takes no value"),
        ("devices --threads 1", "does not take --threads"),
        ("check", "needs a kernel"),
        ("check k.comp --entry", "--entry needs a value"),
        ("check k.comp --lang hlsl", "glsl|wgsl|spirv"),
        ("check k.comp --const N", "NAME=VALUE"),
        ("check k.comp --const N=many", "'many'"),
        ("compile k.comp", "needs -o"),
        ("run k.comp", "--threads or --groups"),
        ("run k.comp --threads 1 --groups 1", "--threads or --groups"),
        ("run k.comp --threads 1 --threads 2", "given twice"),
        ("run k.comp --threads -1", "'-1'"),
        ("run k.comp --threads 1,2,3,4", "one to three"),
        ("run k.comp --groups 1.5", "'1.5'"),
        ("run k.comp --threads 1 data", "NAME=VALUE"),
        ("run k.comp --threads 1 --out data=x.txt", "FILE.npy"),
        ("reduce x.npy", "needs --op"),
        ("reduce --op mean x.npy", "sum|min|max"),
        ("sort x.npy", "needs -o"),
        ("cache purge", "info or clear"),
    ],
)
def test_wrong_usage_exits_with_2(shoal, line, message):
    assert message in shoal.error(*line.split(), status=2)


def test_devices_are_listed_as_text_and_json(shoal):
    best = json.loads(shoal("devices", "--json"))[0]
    assert best["select"] == f"{best['backend']}:{best['index']}"
    assert best["limits"]["group_size_x"] >= 128
    assert shoal("devices").splitlines()[0].split(maxsplit=1) == [best["select"], best["name"]]


def test_devices_says_what_is_chosen_and_why_the_rest_are_not(shoal):
    choice = shoal("devices", env={**os.environ, "SHOAL_DEVICE": "cpu"}).partition("\nChosen: ")[2]
    assert choice.startswith("cpu:0")
    assert "vulkan: not loaded, since it was not asked for" in choice
    default = shoal("devices", env={**os.environ, "SHOAL_DEVICE": ""}).partition("Passed over:")[2]
    assert "cpu" in default


def test_device_option_overrides_the_environment(shoal):
    best = json.loads(shoal("devices", "--json"))[0]["select"]
    line = ("run", shoal.glsl(""), "--threads", 1)
    env = {**os.environ, "SHOAL_DEVICE": "vulkan:no such card"}
    assert "no such card" in shoal.error(*line, env=env)
    shoal("--device", best, *line, env=env)


def test_full_standard_output_is_a_failure(shoal):
    with Path("/dev/full").open("w") as full:
        assert "standard output" in shoal.error("--help", stdout=full)


def test_cache_info_fails_where_the_folder_is_a_file(shoal, monkeypatch):
    Path("cache").write_text("mine")
    monkeypatch.setenv("SHOAL_CACHE_DIR", str(Path("cache").absolute()))
    shoal("check", shoal.glsl(""))
    assert "Not a directory" in shoal.error("cache", "info")


def test_cache_clear_removes_only_its_own_entries(shoal, monkeypatch):
    monkeypatch.setenv("SHOAL_CACHE_DIR", str(Path("cache").absolute()))
    shoal("check", shoal.glsl(""))
    Path("cache/notes.txt").write_text("mine")
    assert "entries: 1\n" in shoal("cache", "info")
    shoal("cache", "clear")
    assert "entries: 0\n" in shoal("cache", "info")
    assert Path("cache/notes.txt").read_text() == "mine"
