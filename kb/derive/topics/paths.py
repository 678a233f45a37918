"""The topics that changed files show."""

import re
from collections import Counter
from collections.abc import Iterable
from functools import lru_cache
from itertools import chain

from kb.derive.topics import words

_VERSION = re.compile(r"-\d+\.[\d.]+$")
# One of a queue of patches or migrations.
_NUMBERED_FILE = re.compile(r"\d{3,}[-_]")
_MOST_TOPICS = 3
_FOLDERS_NAMED = 2
# Folders and files that any project has, whatever it does.
_LAYOUT = words.slugs("""
    src source lib libs include inc pkg packages internal main java scala kotlin python resources org com
    apache third_party thirdparty vendor external target transforms drivers arch uapi linux modules crates
    apps components common core impl index init mod readme makefile cmakelists kconfig changelog license
    workflows files generic
""")
_BESIDE_THE_CODE = words.slugs("test doc example sample spec man")


def of_files(files: Iterable[str], own_names: frozenset[str]) -> list[str]:
    """The parts of the project that hold a quarter or more of these files, largest first."""
    named = sorted(_of_file(path, own_names) for path in files)
    # Tests and manuals accompany any change; they are its topic only when it has nothing else.
    code = [names for _, names, is_code in named if is_code] or [names for _, names, _ in named]
    counts = Counter(chain.from_iterable(code))
    return [name for name, count in counts.most_common(_MOST_TOPICS) if count * 4 >= len(code)]


def stem(file_name: str) -> str:
    """A file's name without its endings."""
    return file_name.lstrip(".").partition(".")[0]


@lru_cache(maxsize=5_000)
def _of_file(path: str, own_names: frozenset[str]) -> tuple[list[str], list[str], bool]:
    """A path's parts, its names, and whether it is code."""
    parts = path.split("/")
    return parts, _names(parts, own_names), _BESIDE_THE_CODE.isdisjoint(map(words.slugify, parts[:-1]))


def _names(parts: list[str], own_names: frozenset[str]) -> list[str]:
    """The first folders that mean something, else the file's own name."""
    names = [*(part.lstrip(".") for part in parts[:-1]), stem(parts[-1])]
    # What lies above a folder with the project's own name says where the project lives.
    inside = max((at + 1 for at, name in enumerate(names) if words.slugify(name) in own_names), default=0)
    folders = [name for name in dict.fromkeys(names[inside:-1]) if _is_informative(name)]
    return folders[:_FOLDERS_NAMED] or [name for name in names[inside:][-1:] if _is_informative(name)]


@lru_cache(maxsize=10_000)
def _is_informative(name: str) -> bool:
    # A folder for each version, such as `patches-5.4`, is no more than `patches`.
    bare = _VERSION.sub("", name)
    if _NUMBERED_FILE.match(name):
        return False
    return words.is_topic(name) and not words.is_workflow(bare) and words.slugify(bare) not in _LAYOUT
