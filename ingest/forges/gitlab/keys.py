"""The keys and URLs of merge requests and issues, which are numbered apart. Groups nest to any depth."""

import re
from typing import NamedTuple

from ingest.forges.base import KeyParts

PUBLIC_HOST = "gitlab.com"
PATH = r"\w[\w.-]{0,254}+(?:/\w[\w.-]{0,254}+){0,20}"
SECTION = re.compile(r"(?:/-)?/(merge_requests)(?=/|$)|/-/(issues|work_items)(?=/|$)")
MENTION = re.compile(
    rf"(?<![\w/.&#!-])(?P<path>{PATH})?(?P<sign>[!#])(?P<number>[1-9]\d{{0,8}}+)(?![\w-]|\.\d)", re.ASCII
)

_KEY = re.compile(rf"((?P<host>[\w.:-]++)/[\w.-]++/{PATH})(?P<sign>[!#])(\d{{1,9}})", re.ASCII)
_URL = re.compile(
    rf"(https?)://(?:www\.)?([\w.:-]++)/({PATH})(?:/-)?/(merge_requests|issues|work_items)/(\d{{1,9}})(?!\d)", re.ASCII
)
# People write "MR!7" and "issue#9", which name no project.
_NO_PROJECTS = frozenset({"mr", "pr", "issue", "bug"})


class Address(NamedTuple):
    """Where a merge request or an issue is. `project` has the host in front; `sign` is `!` or `#`."""

    scheme: str
    project: str
    sign: str
    number: int

    @property
    def key(self) -> str:
        return f"{self.project}{self.sign}{self.number}"

    @property
    def url(self) -> str:
        return f"{self.scheme}://{self.project}/-/{'merge_requests' if self.sign == '!' else 'issues'}/{self.number}"


def address(url: str | None) -> Address | None:
    """The merge request or issue at a web URL."""
    if not (found := _URL.match(url or "")):
        return None
    scheme, host, path, section, number = found.groups()
    return Address(scheme, f"{host.lower()}/{path}", "!" if section == "merge_requests" else "#", int(number))


def parse(key: str) -> KeyParts | None:
    """The parts of a key, unless it is an issue's that might as well be on GitHub Enterprise."""
    found = _KEY.fullmatch(key)
    if found and (found["sign"] == "!" or "gitlab" in found["host"] or found[1].count("/") > 2):
        return KeyParts(found["host"], found[1], int(found[4]))
    return None


def mentioned(found: re.Match[str], key: str) -> str | None:
    """The key that a match of `MENTION` means in the discussion `key`. A bare name is a project of the same group."""
    own = _KEY.fullmatch(key)
    if not own or not (found["sign"] == "!" or parse(key)):
        return None
    project, path = own[1], found["path"]
    if path and path.lower() not in _NO_PROJECTS:
        project = f"{own['host'] if '/' in path else project.rpartition('/')[0]}/{path}"
    return f"{project}{found['sign']}{found['number']}"
