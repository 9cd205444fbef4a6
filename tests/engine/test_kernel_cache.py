"""Kernels on disk, each case in processes of its own."""

import os
import subprocess
import sys

RULES = "BONUS = {}\n"
GAME = """
from plyward_engine.native import I64, Struct, kernel
from toy.rules import BONUS

class Toy(Struct):
    count: I64

    @kernel
    def value(self):
        return self.count + BONUS
"""
SEARCH = """
from plyward_engine.native import kernel

@kernel
def double(toy):
    return 2 * toy.value()
"""
RUN = "from toy.game import Toy; from search import double; print(double(Toy(1)))"


def test_an_edit_to_a_games_rules_reaches_the_searches_compiled_for_it(tmp_path):
    (tmp_path / "toy").mkdir()
    for name, text in {"toy/__init__": "", "toy/game": GAME, "search": SEARCH}.items():
        (tmp_path / f"{name}.py").write_text(text)
    kernels = tmp_path / "cache" / "kernels"

    def run(bonus):
        (tmp_path / "toy/rules.py").write_text(RULES.format(bonus))
        env = os.environ | {"PLYWARD_CACHE_DIR": str(kernels.parent)}
        return int(
            subprocess.check_output([sys.executable, "-B", "-c", RUN], cwd=tmp_path, env=env)
        )

    assert run(10) == 22
    (first,) = kernels.iterdir()
    written = first.stat().st_mtime_ns
    assert (run(20), run(10)) == (42, 22)
    assert first.stat().st_mtime_ns == written
    first.write_bytes(first.read_bytes()[:100])
    assert run(10) == 22


def test_compiling_drops_kernels_of_more_than_a_month_ago(tmp_path):
    (tmp_path / "kernels").mkdir()
    old, new = tmp_path / "kernels/old", tmp_path / "kernels/new"
    old.touch(), new.touch(), os.utime(old, (0, 0))
    run = "from plyward_workers.precompile import precompile; precompile(['quadratic'])"
    env = os.environ | {"PLYWARD_CACHE_DIR": str(tmp_path)}
    subprocess.run([sys.executable, "-c", run], env=env, check=True)
    assert (old.exists(), new.exists()) == (False, True)
