import re
from pathlib import Path


def test_the_manuals_examples_run_in_order():
    page = Path(__file__).parents[2] / "docs" / "python.md"
    examples = re.findall(r"```python\n(.*?)```", page.read_text(), re.DOTALL)
    assert len(examples) >= 4
    exec("\n".join(examples), {})
