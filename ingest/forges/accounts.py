"""People and bots from a forge's accounts."""

import re
from functools import lru_cache

from msgspec.structs import replace

from ingest.forges.shapes import one_line
from ingest.records import Discussion, Person

# GitHub apps. REST and mail add "[bot]" to their logins; GraphQL does not.
_APPS = frozenset({
    "allcontributors", "azure-pipelines", "changeset-bot", "coderabbitai", "codecov",
    "Copilot", "copilot-pull-request-reviewer", "dependabot", "dependabot-preview", "gemini-code-assist",
    "github-actions", "github-advanced-security", "mathlib-bors", "mergify", "netlify",
    "pre-commit-ci", "renovate", "sonarcloud", "sonarqubecloud", "stale", "vercel",
})  # fmt: skip
# A login that merely ends in "bot" is no evidence: Talbot and Chabot are surnames.
_BOT_LOGIN = re.compile(
    r"(?:^|[-_.])bot(?:[-_.]|\d*$)|[a-z0-9](?-i:Bot)\d*$|[-_](?:robot|ci|automation|jenkins)$"
    r"|(?:build|merge|test|review|release|lint|auto|git|ci|llvm|rust|rfc|disco)bot\d*$"
    r"|^(?:bors|homu|asfgit|claassistant|coveralls|codecov-(?:io|commenter)|googlebot|bors-servo"
    r"|rust-(?:highfive|timer|log-analyzer)|sparkqa|amplabjenkins|elasticmachine|bitcoinpulltester)$",
    re.IGNORECASE,
)
_SUFFIX = "[bot]"
_SHORTEST_NAME = 4


@lru_cache(maxsize=4096)
def person(login: str | None, name: str | None = None, *, is_bot: bool = False) -> Person | None:
    """Whoever has this account; None if nothing names them."""
    login, name = one_line(login), one_line(name)
    if not login:
        return Person(name=name, is_bot=is_bot) if name else None
    return Person(login=login, name=name, is_bot=is_bot or login.endswith(_SUFFIX) or _looks_automated(login))


@lru_cache(maxsize=4096)
def github_person(login: str | None, name: str | None = None, *, is_app: bool = False) -> Person | None:
    """As `person`, with one spelling of an app's login whichever API gave it."""
    # Every deleted account is shown as `ghost`, and by `gh` as an app with no name.
    if not login or login in ("ghost", "app/"):
        return None
    if is_app or login in _APPS or login.startswith("app/"):
        return person(login.removeprefix("app/").removesuffix(_SUFFIX) + _SUFFIX)
    return person(login, name)


def with_project_bots(record: Discussion) -> Discussion:
    """The record with accounts that are named after its project, such as `heronbot` in `example/heron`, as bots."""
    logins = _project_bots(record.project or "")

    def is_one(who: Person | None) -> bool:
        return bool(who and who.login and not who.is_bot and who.login.lower() in logins)

    def marked(who: Person | None) -> Person | None:
        return replace(who, is_bot=True) if who and is_one(who) else who

    if not any(map(is_one, {record.author, record.closed_by, *[each.author for each in record.messages]})):
        return record
    messages = tuple(replace(each, author=marked(each.author)) for each in record.messages)
    return replace(record, author=marked(record.author), closed_by=marked(record.closed_by), messages=messages)


@lru_cache(maxsize=256)
def _project_bots(project: str) -> frozenset[str]:
    parts = project.lower().split("/")
    names = [*re.findall(r"[a-z0-9]+", project.lower()), *parts, *(re.sub(r"[\W_]", "", part) for part in parts)]
    return frozenset(f"{name}bot" for name in names if len(name) >= _SHORTEST_NAME)


def _looks_automated(login: str) -> bool:
    return bool(_BOT_LOGIN.search(login))
