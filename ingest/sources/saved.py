"""Files that people save and we do not read: what each looks like, and what to give instead."""

import re

from ingest.mail.saved import WEB_PAGE, WEB_PAGE_CAUSE

UNKNOWN = "not in a known format: give mail (.eml, mbox, Maildir), a forge's JSON, or a URL"
_AS_MAIL = "save the mail as .eml, or export the folder as mbox"
_BY_URL = "give the URL of the pull request instead"
_ORIGINAL = "give the mail as .eml, or the URL of the page"

_CAUSES = [
    (re.compile(pattern, re.DOTALL), cause)
    for pattern, cause in (
        (WEB_PAGE.pattern, WEB_PAGE_CAUSE),
        (rb"(?i)(?:<!--.{0,500}?-->\s*+|<\?xml[^>]*+>\s*+)*+<(?:!doctype html|html|head|body|div)\b", WEB_PAGE_CAUSE),
        (rb"bplist00.{0,200}?WebMainResource", WEB_PAGE_CAUSE),
        (rb"title:\t[^\n]*+\nstate:\t", f"the text of `gh pr view` or `glab mr view`: {_BY_URL}"),
        (rb"author:\t[^\n]*+\nassociation:\t", f"the text of `gh pr view --comments`: {_BY_URL}"),
        (rb"[^\n]*#\d++\n[^\n]* wants to merge \d++ commits? into ", f"the text of `gh pr view`: {_BY_URL}"),
        (
            rb"(?=(?:[^\n]*+\n){0,80}?\s*+Conversation\s*+\d*+\s++Commits\s*+\d*+\s++(?:Checks|Files changed))",
            f"a pull request's page copied from a browser: {_BY_URL}",
        ),
        (rb"\xd0\xcf\x11\xe0", f"an Outlook .msg or an Office document: {_AS_MAIL}"),
        (rb"!BDN", f"an Outlook .pst or .ost: {_AS_MAIL}, as `readpst` does"),
        (rb"\x78\x9f\x3e\x22", f"an Outlook winmail.dat: {_AS_MAIL}"),
        (rb"// <!-- <mdb:mork", "a Thunderbird index: give the file of the same name without .msf"),
        (rb"%PDF-", f"a PDF: {_ORIGINAL}"),
        (rb"\{\\rtf", f"an RTF document: {_ORIGINAL}"),
        (rb"\x28\xb5\x2f\xfd|7z\xbc\xaf|Rar!\x1a", "packed with zstd, 7-Zip or RAR: unpack it first"),
        (rb"(?:```\w*+|//[^\n]*+|#[^\n]*+)\s++\[?\s*+\{\s*+\"", "JSON under a comment or a fence: remove it"),
        (rb"commit [0-9a-f]{40}\b", "the output of `git log`: give the checkout as git:PATH"),
        (rb"diff --git |Index: |--- [^\n]*+\n\+\+\+ ", "a diff without its mail: give `git format-patch` output"),
    )
]


def unread_cause(head: bytes) -> str | None:
    """Why a file that starts so is not read, if it is of a kind that we can name."""
    return next((cause for pattern, cause in _CAUSES if pattern.match(head)), None)
