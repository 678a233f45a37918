"""Which file a command means when it is given none."""

import os
from pathlib import Path

NAME = "reviews.db"


def default() -> Path:
    """`reviews.db` here; else, in a git checkout, its `reviewkb.db` setting or the nearest `reviews.db` above."""
    here = Path.cwd()
    folders = [here, *here.parents]
    top = next((folder for folder in folders if (folder / ".git").exists()), None)
    if top is None or Path(NAME).exists():
        return Path(NAME)
    if configured := _configured(top):
        return top / configured
    above = (folder / NAME for folder in folders[: folders.index(top) + 1])
    return next(filter(Path.exists, above), Path(NAME))


def _configured(top: Path) -> str:
    import subprocess

    try:
        answer = subprocess.run(["git", "config", "--type=path", "reviewkb.db"], cwd=top, capture_output=True)
    except OSError:
        return ""
    return os.fsdecode(answer.stdout).strip()
