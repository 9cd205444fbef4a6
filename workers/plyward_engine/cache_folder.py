"""Where Plyward keeps what it can rebuild."""

import os
from pathlib import Path

import platformdirs


def cache_folder() -> Path:
    return Path(
        os.environ.get("PLYWARD_CACHE_DIR") or platformdirs.user_cache_dir("plyward")
    ).absolute()
