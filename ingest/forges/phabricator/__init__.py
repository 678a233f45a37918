"""Phabricator, whose revisions reach us only by mail."""

import re

from ingest.forges import llvm
from ingest.forges.base import Forge, KeyParts

_KEY = re.compile(r"([^/@\s]++)/D(\d{1,9})", re.ASCII)
_PATH = re.compile(r"/D(\d{1,9})(?:/|$)", re.ASCII)


def revision_key(host: str, number: int) -> str:
    return f"{llvm.REVIEWS if host.endswith('llvm-reviews.chandlerc.com') else host}/D{number}"


class Phabricator(Forge):
    name = "phabricator"
    mention = re.compile(r"(?<![\w/.#-])D([1-9]\d{3,6}+)(?![\w-])", re.ASCII)
    hints = (r"D\d{4}",)
    review_trailers = ("differential revision",)

    def parse_key(self, key: str) -> KeyParts | None:
        found = _KEY.fullmatch(key)
        return KeyParts(found[1], None, int(found[2])) if found else None

    def key_of_url(self, host: str, path: str) -> str | None:
        found = _PATH.match(path)
        return revision_key(host, int(found[1])) if found else None

    def key_of_mention(self, found: re.Match[str], key: str, project: str) -> str | None:
        if own := self.parse_key(key):
            return revision_key(own.host, int(found[1]))
        return revision_key(llvm.REVIEWS, int(found[1])) if llvm.includes(project) else None
