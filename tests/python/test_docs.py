import re
from pathlib import Path

ROOT = Path(__file__).parents[2]


def examples(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / page).read_text(), re.DOTALL)


def test_the_manuals_examples_run_in_order():
    found = examples("docs/python.md", "python")
    assert len(found) >= 4
    exec("\n".join(found), {})


def test_the_readmes_python_example_sorts_the_near_depths():
    (example,) = examples("README.md", "python")
    names = {}
    exec(example, names)
    np = names["np"]
    depths = np.asarray(names["depths"])
    assert np.array_equal(names["near"], np.sort(depths[depths < np.float32(0.1)]))


def test_the_readmes_c_example_is_the_one_that_is_built_and_run():
    (example,) = examples("README.md", "c")
    assert (ROOT / "examples" / "squares.c").read_text().split("\n", 1)[1] == example
