#!/usr/bin/env python3
"""Sets up a private environment in .venv, and runs Plyward from it. Needs only Python.

python3 start.py serve [OPTIONS]   run the service; any other plyward command works too
python3 start.py test [OPTIONS]    run the tests
python3 start.py bench [NAMES]     run the benchmarks beside their peers
python3 start.py load [OPTIONS]    load-test a running server
"""

import hashlib
import os
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
ENVIRONMENT = ROOT / ".venv"
PYTHON = ENVIRONMENT / "bin" / "python"

# For each task: the extras that it needs, and the arguments to Python that run it.
TASKS = {
    "test": ("[test,plot]", ["-m", "pytest"]),
    "bench": ("[peers,minimisers,pathfinders,plot]", ["-m", "benchmarks"]),
    "load": ("[plot]", [str(ROOT / "deploy" / "load_test.py")]),
}


def install(extras):
    """Install the project, unless this pyproject.toml has been installed with these extras."""
    wanted = hashlib.sha256((ROOT / "pyproject.toml").read_bytes() + extras.encode()).hexdigest()
    receipt = ENVIRONMENT / f"installed-{wanted[:16]}"
    if receipt.exists():
        return
    print(f"Installing into {ENVIRONMENT}. This takes a minute, once.", file=sys.stderr)
    if not (ENVIRONMENT / "bin" / "pip").exists():
        venv.create(ENVIRONMENT, with_pip=True, symlinks=True)
    pip = [PYTHON, "-m", "pip", "install", "--quiet", "--disable-pip-version-check"]
    if subprocess.run([*pip, "--editable", f".{extras}"], cwd=ROOT).returncode:
        sys.exit("The installation failed; pip's message is above.")
    receipt.touch()


def main():
    if not (3, 11) <= sys.version_info < (3, 15):
        sys.exit("Plyward needs Python 3.11 to 3.14.")
    if len(sys.argv) < 2 or sys.argv[1] in ("-h", "--help"):
        sys.exit(__doc__)
    task, *options = sys.argv[1:]
    extras, arguments = TASKS.get(task, ("[plot]", ["-m", "plyward", task]))
    install(extras)
    if task in ("test", "bench"):
        os.chdir(ROOT)
    os.execv(PYTHON, [PYTHON, *arguments, *options])


if __name__ == "__main__":
    main()
