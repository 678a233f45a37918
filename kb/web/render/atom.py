"""A search's hits as an Atom feed."""

import re
from collections.abc import Sequence
from xml.etree.ElementTree import Element, SubElement, tostring

from kb.search.results import Hit
from kb.web.urls import Urls, anchor

_NOT_XML = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def feed(title: str, hits: Sequence[Hit], urls: Urls, origin: str, page_url: str, feed_url: str) -> str:
    """Return the feed's XML. The addresses are paths, to be put after `origin`."""
    root = Element("feed", xmlns="http://www.w3.org/2005/Atom")
    _add(root, id=origin + feed_url, title=title, updated=max((_time(hit.created_at) for hit in hits), default=_time()))
    SubElement(root, "link", rel="self", href=origin + feed_url)
    SubElement(root, "link", href=origin + page_url)
    for hit in hits:
        entry = SubElement(root, "entry")
        author = hit.author or "Someone"
        # The id is the same under any host name, and after the discussion is renamed.
        _add(entry, id=f"urn:reviewkb:{anchor(hit.ref, 16)}", title=f"{author} on {hit.title or hit.discussion}")
        _add(entry, updated=_time(hit.created_at), summary=hit.snippet)
        _add(SubElement(entry, "author"), name=author)
        SubElement(entry, "link", href=origin + urls.discussion(hit.discussion, hit.ref))
        for topic in hit.topics:
            SubElement(entry, "category", term=topic)
    return _NOT_XML.sub("\ufffd", tostring(root, encoding="unicode"))


def _add(parent: Element, **texts: str) -> None:
    for name, text in texts.items():
        SubElement(parent, name).text = text


def _time(stored: str | None = None) -> str:
    """The whole time that Atom needs, where the file may have a bare date, or none."""
    stored = stored or "1970-01-01"
    return stored if "T" in stored else f"{stored}T00:00:00Z"
