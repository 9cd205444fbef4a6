"""The Python examples in the README and the manual run as written."""

import re

import pytest

from tests.harness import ROOT

EXAMPLES = [
    pytest.param(code, id=f"{page.name}:{number}")
    for page in [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
    for number, code in enumerate(re.findall(r"```python\n(.*?)```", page.read_text(), re.DOTALL))
]


@pytest.mark.parametrize("code", EXAMPLES)
def test_example(code):
    assert "assert " in code, "an example shows its result with an assertion"
    exec(code, {})
