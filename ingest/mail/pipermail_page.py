"""A saved page of a pipermail archive, read as the mail that it shows."""

import re
from html import unescape
from urllib.parse import unquote

from ingest.items import BadInput
from ingest.mail import mime, parser
from ingest.records import Discussion
from ingest.text import dates
from ingest.text.decoding import decode

_BEGIN, _END = "<!--beginarticle-->", "<!--endarticle-->"
_TAG = re.compile(r"</?[A-Za-z!][^<>]*+>")
_CHARSET = re.compile(rb"charset=[\"']?([\w-]++)", re.IGNORECASE)
_SUBJECT = re.compile(r"<H1>([^<]*+)</H1>", re.IGNORECASE)
_NAME = re.compile(r"\s*+<B>([^<]*+)</B>", re.IGNORECASE)
_ADDRESS = re.compile(r"\s*+<A HREF=\"[^\"]*+\"(?:\s++TITLE=\"[^\"]*+\")?>([^<]*+)</A>", re.IGNORECASE)
_DATE = re.compile(r"<I>([^<]*+)</I>", re.IGNORECASE)
_MAILTO = re.compile(r"HREF=\"mailto:[^\"?]*+\?([^\"]*+)\"", re.IGNORECASE)
_LIST_PAGE = re.compile(r"://([\w.-]++)(?:/[\w.-]++){0,3}?/listinfo/([\w.+-]++)\">More information")
# Pipermail does not give a page's own address, but browsers and crawlers add it.
_OWN_URL = re.compile(
    r"(?:saved from url=\(\d++\)|<(?:link rel=\"canonical\"|base) href=\"|Mirrored from )(https?://[^\s\"<>]++)",
    re.IGNORECASE,
)


def parse(data: bytes) -> list[Discussion]:
    charset = _CHARSET.search(data)
    page = decode(data, charset[1].decode() if charset else None)
    top, begins, rest = page.partition(_BEGIN)
    article, ends, bottom = rest.partition(_END)
    subject = _SUBJECT.search(top)
    if not begins or not subject:
        raise BadInput("not a pipermail article: it has no subject or no body")
    if not ends:
        raise BadInput("this pipermail article is cut off")
    date = _DATE.search(top, subject.end())
    fields = {"Subject": _plain(subject[1]), "From": _sender(top, subject.end()), **_list_fields(top, bottom)}
    # The article is the mail's text in one <PRE>, with links and italics added.
    text = _plain(_TAG.sub("", article)).replace("\n>From ", "\nFrom ").strip("\n") + "\n"
    mail = mime.of_text(fields, text, dates.parse(date[1]) if date else None)
    url = _OWN_URL.search(top)
    return [parser.record(mail, _plain(url[1]) if url else None)]


def _plain(markup: str) -> str:
    return unescape(markup).replace("\xa0", " ").replace("\r", "")


def _sender(top: str, start: int) -> str:
    """The sender as the archive's text files have it: `user at host (Name)`."""
    name = _NAME.match(top, start)
    address = _ADDRESS.match(top, name.end()) if name else None
    if name and address:
        return f"{_plain(address[1]).strip()} ({_plain(name[1]).strip()})"
    return _plain(name[1]) if name else ""


def _list_fields(top: str, bottom: str) -> dict[str, str]:
    """The last link names the list. The link for replying has this mail's own id as its In-Reply-To."""
    fields = {}
    if list_page := _LIST_PAGE.search(bottom):
        fields["List-Post"] = f"<{list_page[2]}@{list_page[1]}>"
    if link := _MAILTO.search(top):
        identifier = unquote(link[1].partition("In-Reply-To=")[2])
        # Older versions of Mailman put the parent's id there, without brackets and with no "Re:".
        is_own = identifier.startswith("<") or link[1].startswith("Subject=Re%3A")
        fields["Message-ID" if is_own else "In-Reply-To"] = identifier
    return fields
