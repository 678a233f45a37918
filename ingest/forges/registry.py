"""Every forge. A new one is a folder and a line here."""

from functools import lru_cache

from ingest.forges.base import Forge, KeyParts
from ingest.forges.discourse import Discourse
from ingest.forges.gerrit import Gerrit
from ingest.forges.github import GitHub
from ingest.forges.gitlab import GitLab
from ingest.forges.phabricator import Phabricator
from ingest.items import BadInput, Event, Failure, Item

# Asked in this order. GitHub is last, since it takes the loosest shapes of URL, key and JSON for its own.
FORGES: tuple[Forge, ...] = (
    Gerrit(),
    GitLab(),
    Discourse(),
    Phabricator(),
    GitHub(),
)
_BY_FORMAT = {format: forge for forge in FORGES for format in forge.parsers}


def public(event: Event) -> Event:
    """The event, without what only a project's members may see."""
    if not isinstance(event, Item) or event.format not in _BY_FORMAT:
        return event
    try:
        return _BY_FORMAT[event.format].public(event)
    except BadInput as error:
        return Failure(event.location, str(error))


@lru_cache(maxsize=256)
def of_key(key: str) -> Forge | None:
    """The forge whose form of key this is."""
    return next((forge for forge in FORGES if forge.parse_key(key)), None)


def parse_key(key: str) -> KeyParts | None:
    """The host, project and number in a forge's key. None for a Message-ID or any other name."""
    forge = of_key(key)
    return forge.parse_key(key) if forge else None


def of_short_source(source: str) -> Forge | None:
    """The forge that a source such as `github:OWNER/REPO` names."""
    name, colon, _ = source.lower().partition(":")
    return next((forge for forge in FORGES if colon and forge.has_short_source and forge.name == name), None)
