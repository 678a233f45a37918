"""The topics that a title or a label states."""

import re
from functools import lru_cache

from kb.derive.topics import words

_MOST_TAGS = 8
_BRACKET = re.compile(r"[\s:–-]{0,4}\[([^\[\]]{0,80})\]")
# `wallet:`, `rpc, test:`, `io_uring/net:` and `fix(lsp)!:`, but neither `A::b` nor a URL.
_PREFIX = re.compile(r"[\s–-]{0,4}([\w.+#&/, {}-]{1,60}?) ?(?:\(([^()]{1,80})\))?!? ?:(?=\s|$)")
_WRAPPER = re.compile(r"\s{0,4}(?:revert|re-?land|re-?apply|re-?commit)s?:? ?[\"'“]?(?=[\[\"'“]|\S+:)[\"'“]?", re.I)
# A backport's prefix names its branch: `release/19.x`, `stable-6.1`.
_BRANCH = re.compile(r"\b(?:release|stable|branch|backport)[/ _-]v?\d[\w.]{0,20}", re.I)
_SEPARATOR = re.compile(r"[,/&|{}:]|\s\+\s|\sand\s")
_FILE_ENDING = re.compile(r"\.(?:c|cc|cpp|h|hpp|py|rs|go|js|ts|lua|sh|md|txt|rst|ya?ml|in|ac|am|td|[1-8])$")
_NO_TOPIC_FOLDERS = words.slugs("src source include")
_NOT_IN_A_PREFIX = words.slugs("a an the to of in on for with is it not no use make why how what from when")
_NAMESPACE = re.compile(r"([\w -]{1,20}?) ?(?:::?|/) ?(.+)|([A-Za-z])-(\w.+)")
_TOPIC_NAMESPACES = words.slugs(
    "a t c o area backend component comp module topic target platform os arch lang language sig team scope "
    "subsystem package pkg category feature"
)
_WORKFLOW_NAMESPACES = words.slugs(
    "s p e i status state priority prio size kind type triage resolution severity effort difficulty release "
    "lifecycle ciflow semver cla review stage version affects"
)


@lru_cache(maxsize=1_000)
def of_title(title: str) -> tuple[tuple[str, ...], str]:
    """The tags and prefixes that lead a title, in order, and the title without them."""
    found: list[str] = []
    at = 0
    for _ in range(_MOST_TAGS):
        if match := _WRAPPER.match(title, at):
            pass
        elif match := _BRACKET.match(title, at):
            found += _of_bracket(match[1])
        elif ":" in title[at:] and (match := _PREFIX.match(title, at)) and _is_prefix(match[1]):
            # In `docs(lua_ls):` the scope says more than the type.
            found += [*_parts((match[2] or "").replace(".", "/")), *_parts(match[1])]
        else:
            break
        at = match.end()
    return tuple(found), title[at:].lstrip(" :-–")


@lru_cache(maxsize=10_000)
def of_label(label: str) -> tuple[str, ...]:
    """The topics of a label: `backend:AMDGPU` is AMDGPU, `clang:frontend` both, `size/XL` none."""
    label = label.strip()
    names = [label]
    if match := _NAMESPACE.fullmatch(label):
        space, name = match[1] or match[3], match[2] or match[4]
        if words.slugify(space) in _WORKFLOW_NAMESPACES:
            return ()
        if words.slugify(space) in _TOPIC_NAMESPACES:
            names = [name]
        elif ":" in label:
            names = [] if words.is_workflow(space) else [name, space]
    return tuple(name for name in names if words.is_topic(name))


def without_file_ending(name: str) -> str:
    """The name less an ending such as `.c` or `.md`."""
    return _FILE_ENDING.sub("", name)


def _of_bracket(text: str) -> list[str]:
    if words.is_workflow(text) and not text.upper().startswith(("PATCH", "RFC")):
        return []
    pieces = text.split()
    kept = [piece for piece in pieces if not words.is_workflow(piece)]
    return _parts(" ".join(kept)) if len(kept) <= 3 or "," in text else []


@lru_cache(maxsize=1_000)
def _is_prefix(text: str) -> bool:
    """Whether these are a few names, and not the first words of a sentence."""
    for part in _SEPARATOR.split(text):
        pieces = part.split()
        if len(pieces) > 2 or (len(pieces) == 2 and any(words.slugify(p) in _NOT_IN_A_PREFIX for p in pieces)):
            return False
    return True


@lru_cache(maxsize=10_000)
def _parts(text: str) -> list[str]:
    parts = (without_file_ending(part.strip(" .-`*")) for part in _SEPARATOR.split(_BRANCH.sub("", text)))
    return [
        part
        for part in parts
        if words.is_topic(part)
        and words.slugify(part) not in _NO_TOPIC_FOLDERS
        and not any(map(words.is_workflow, part.split()))
    ]
