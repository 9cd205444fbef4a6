"""A training run's state on disk. It is replaced whole, so a kill at any moment leaves one."""

import dataclasses
import io
import json
import os
from pathlib import Path
from typing import Any

import jax
import numpy as np

from plyward_engine.errors import InputError
from plyward_engine.learn.network import Network
from plyward_workers.training.plan import Generation

_FORMAT = 1


def write_whole(path: Path, content: bytes) -> None:
    with (draft := path.with_name(f".{path.name}.draft")).open("wb") as stream:
        stream.write(content)
        stream.flush()
        os.fsync(stream)
    draft.replace(path)


class Checkpoint:
    def __init__(self, folder: Path, subject: str) -> None:
        """`subject` says what is being trained. A run goes on only with the same."""
        self._path, self._subject = folder / "checkpoint.npz", subject

    def save(self, fitter_state: Any, best: Network, history: list[Generation]) -> None:
        about = {"format": _FORMAT, "subject": self._subject}
        record = json.dumps(about | {"history": [dataclasses.asdict(row) for row in history]})
        stream, arrays = io.BytesIO(), jax.device_get(jax.tree.leaves(fitter_state))
        np.savez(stream, *arrays, record=record, best=np.frombuffer(best.model, np.uint8))
        write_whole(self._path, stream.getvalue())

    def load(self, fitter_state: Any) -> tuple[Any, Network, list[Generation]] | None:
        """The state comes back in the form of the one given."""
        if not self._path.exists():
            return None
        with np.load(self._path) as saved:
            record, form = json.loads(str(saved["record"])), jax.tree.structure(fitter_state)
            if (record["format"], record["subject"]) != (_FORMAT, self._subject):
                cause = f"it holds a run of {record['subject']}, not {self._subject}"
                raise InputError(str(self._path.parent), cause)
            arrays = [saved[f"arr_{index}"] for index in range(form.num_leaves)]
            best = Network.parse("best", saved["best"].tobytes())
        return form.unflatten(arrays), best, [Generation(**row) for row in record["history"]]
