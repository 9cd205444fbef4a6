"""The examples in the README and the manual run as written."""

import re
import subprocess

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


@pytest.mark.parametrize("program", ["curl", "grpcurl", "node"])
def test_http_pages_example(server, needs, program):
    needs(program)
    language, opening = ("js", "") if program == "node" else ("sh", program)
    page = (ROOT / "docs" / "http.md").read_text()
    code = re.search(rf"```{language}\n({opening}.*?)```", page, re.DOTALL)[1]
    code = code.replace("http://127.0.0.1:51051", server.url).replace(
        "127.0.0.1:50051", server.address
    )
    command = ["node", "--input-type=module", "-e"] if program == "node" else ["sh", "-c"]
    assert "c2" in subprocess.check_output([*command, code], text=True)
