"""People and bots from a forge's accounts."""

import re
from functools import lru_cache

from ingest.forges.shapes import one_line
from ingest.records import Person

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


@lru_cache(maxsize=4096)
def person(login: str | None, name: str | None = None, *, is_bot: bool = False) -> Person | None:
    """Whoever has this account; None if nothing names them."""
    login, name = one_line(login), one_line(name)
    if not login:
        return Person(name=name, is_bot=is_bot) if name else None
    return Person(login=login, name=name, is_bot=is_bot or login.endswith(_SUFFIX) or _looks_automated(login))


def github_person(login: str | None, name: str | None = None, *, is_app: bool = False) -> Person | None:
    """As `person`, with one spelling of an app's login whichever API gave it."""
    # Every deleted account is shown as `ghost`, and by `gh` as an app with no name.
    if not login or login in ("ghost", "app/"):
        return None
    if is_app or login in _APPS or login.startswith("app/"):
        return person(login.removeprefix("app/").removesuffix(_SUFFIX) + _SUFFIX)
    return person(login, name)


def _looks_automated(login: str) -> bool:
    return bool(_BOT_LOGIN.search(login))
