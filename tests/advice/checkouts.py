"""Real git repositories, made to order."""

import os
import subprocess

import pytest

RING = """\
#include "ring.h"

int ring_grow(struct ring *ring)
{
\tif (ring->count < ring->capacity)
\t\treturn 0;
\treturn -1;
}
"""
WANTED = "\twanted = ring->capacity * GROWTH_FACTOR + spare_slots;\n"
SLOTS = "\tslots = reallocate_slots(ring->slots, wanted * sizeof(*slots));\n"
GROWN = RING.replace("\treturn -1;", f"{WANTED}{SLOTS}\treturn -1;")
LINE = 8


class Repository:
    def __init__(self, root):
        self.root = root
        self.ring = root / "src" / "ring.c"

    def git(self, *arguments, stdin=None):
        people = ["-c", "user.name=Ada Quill", "-c", "user.email=ada@example.org"]
        command = ["git", "-C", self.root, *people, *arguments]
        return subprocess.run(command, input=stdin, capture_output=True, encoding="utf-8", check=True).stdout

    def commit(self, message, text=GROWN, path="src/ring.c"):
        file = self.root / path
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(text.encode())
        self.git("add", "--all")
        self.git("commit", "--quiet", "--message", message)
        return self.head()

    def head(self):
        return self.git("rev-parse", "HEAD").strip()

    def merge(self, branch, message, into="main"):
        self.git("checkout", "--quiet", into)
        self.git("merge", "--quiet", "--no-ff", "--message", message, branch)
        return self.head()

    def branch(self, name):
        self.git("checkout", "--quiet", "-b", name)


@pytest.fixture
def repository(tmp_path, monkeypatch):
    """A checkout with one commit, which sees none of the user's configuration."""
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", os.devnull)
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    monkeypatch.setenv("GIT_CEILING_DIRECTORIES", str(tmp_path.parent))
    made = Repository(tmp_path / "wren checkout")
    made.root.mkdir()
    made.git("init", "--quiet", "--initial-branch=main")
    made.commit("Start", RING)
    return made
