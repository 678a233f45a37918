"""Who wrote a mail. A list's or a robot's address never stands for a person."""

import re
from functools import lru_cache

from msgspec.structs import replace

from ingest.mail.headers import Headers
from ingest.records import Person

_LONGEST = 500
_ANGLED = re.compile(r"<([^<>]*+)>")
# Pipermail writes "@" as " at " in the list's language: any short word counts, if a host name follows it.
AT = r" (?:at |[^\s()<>@,;]{1,8}+ (?=[\w-]++(?:\.[\w-]++)++(?:$| \()))"
_BARE = re.compile(rf"([^\s()<>@,;]++)(?:@|{AT})([^\s()<>@,;]++)(?: ?\((.*)\))?")
_MAILBOX = re.compile(r'(?:"(?:[^"\\]|\\.)*+"|\([^()]*+\)|[^,])++')
_VIA = re.compile(r"(?:(.+?) )??\(?via [^()]++\)?")
_ASIDE = re.compile(r" ?(?:\([^()]*+\)|\[[^\[\]]*+\])")
_SUFFIX = re.compile(r"(?i:jr|sr|ii|iii|iv|ph\.?d|m\.?d|inc|ltd|llc|gmbh)\.?")
_ROBOT_NAME = re.compile(
    r"(?i:(?<!le )(?<!de )\b(?:ro|build|patch|test|syz)?bot\b|\bjenkins server\b|^(?:jenkins|hudson|gitbox)$"
    r"|\bmail delivery\b|\bcron daemon\b|\bgithub.actions\b|\bdependabot\b)|[a-z]Bot\b|\bCI\b"
)
_ROBOT_MAILBOX = re.compile(
    r"(?:.*[._-])?(?:(?:ro|build|syz|patch|test)?bot|ci|daemon)\d*(?:[+_-].*)?"
    r"|lkp|jenkins|hudson|builds?|patchwork|postmaster|tip-bot.*|llvm\.buildmaster"
)
# Trackers write in their users' names, so the name in From is not the mailer's.
_TRACKERS = {"jira": "JIRA", "bugzilla": "Bugzilla", "bugzilla-daemon": "Bugzilla", "trac": "Trac"}
_SHARED_MAILBOX = re.compile(
    r"(?:.*[._+-])?(?:no[_-]?reply|do[_-]?not[_-]?reply|bounces?)(?:[._+-].*)?"
    r"|notifications?|gitbox|gitgitgadget|phabricator|reviews|gerrit|nobody|unknown"
)
_SHARED_ADDRESS = re.compile(r"@(?:lists\.|googlegroups\.com|vger\.)|^git@(?:git\.)?apache\.org|^duke@openjdk\.")
_GITHUB_PRIVATE = re.compile(r"(?:\d++\+)?([\w-]++)@users\.noreply\.github\.com")
# Lists and gateways make an address undeliverable rather than fail its owner's DMARC policy.
_INVALID = re.compile(r"(@.+\..+)\.invalid$")


def person(header: str) -> Person | None:
    """The first mailbox of an address header, or of an attribution such as `Ada <ada at example.org>`."""
    return _person(header[:_LONGEST])[0]


@lru_cache(maxsize=4096)
def _person(header: str) -> tuple[Person | None, bool]:
    """The person, and whether something else sent the mail for them."""
    name, address = _mailbox(" ".join(header.split()))
    mailbox = address.partition("@")[0]
    if mailbox in _TRACKERS or name.lower().endswith("(jira)"):
        return Person(name=_TRACKERS.get(mailbox, "JIRA"), is_bot=True), False
    via = _VIA.fullmatch(name)
    name = _tidy(via[1] or "" if via else name)
    is_surname = mailbox in ("jenkins", "hudson") and name.lower().endswith(" " + mailbox)
    if _ROBOT_NAME.search(name) or (_ROBOT_MAILBOX.fullmatch(mailbox) and not via and not is_surname):
        return Person(name=name or mailbox.partition("+")[0], is_bot=True), False
    if "@" in name or name.lower() == address.replace("@", " at "):
        address = _mailbox(name)[1] if via else address
        name, via = "", None
    if via or _SHARED_ADDRESS.search(address) or _SHARED_MAILBOX.fullmatch(mailbox):
        return (Person(name=name) if name else None), True
    if not name and not address:
        return None, False
    private = _GITHUB_PRIVATE.fullmatch(address)
    return Person(login=private[1] if private else None, name=name or None, address=address or None), False


@lru_cache(maxsize=256)
def _mailbox(header: str) -> tuple[str, str]:
    """The name and the address; either may be empty."""
    if bare := _BARE.fullmatch(header):
        name, address = bare[3] or "", f"{bare[1]}@{bare[2]}"
    elif angled := _ANGLED.search(header, header.find('" <') + 1):
        name, address = header[: angled.start()], angled[1].strip().removeprefix("mailto:")
        if not name.strip():
            name = header[angled.end() :].strip(" ()")
    else:
        name, address = header, ""
    address = _INVALID.sub(r"\1", address.replace(" at ", "@").lower().strip("'\""))
    name = name.replace("\\", "").strip(" '\"")
    return name, address if "@" in address.strip("@") else ""


def _tidy(name: str) -> str:
    """A display name in its usual form: `Byron, Ada (Acme)` is Ada Byron."""
    name = (_ASIDE.sub("", name) or name).strip(" '")
    if name.count('"') % 2:
        name = name.replace('"', "")
    last, comma, first = (piece.strip() for piece in name.partition(","))
    if comma and "," not in first and len(last.split()) <= 3 and not _SUFFIX.fullmatch(first):
        return f"{first} {last}".strip()
    return name


def list_address(fields: Headers) -> str | None:
    """Where one posts to the list that delivered this mail."""
    for name in ("List-Post", "X-Mailing-List", "X-BeenThere"):
        if (value := fields.get(name)) and (address := _mailbox(value[:_LONGEST].partition("?")[0])[1]):
            return address
    return None


def sender(fields: Headers) -> Person | None:
    """The writer, also where a list has put its own address in From."""
    writer, relayed = _person((fields.get("From") or fields.get("Sender"))[:_LONGEST])
    list_ = list_address(fields)
    if writer and writer.address and writer.address == list_:
        writer, relayed = (replace(writer, address=None) if writer.name else None), True
    if not relayed:
        return writer
    if (original := person(fields.get("X-Original-From"))) and original.address != list_:
        return original
    # Reply-To and Cc hold others too (LLVM's relay puts the patch's authors there): the name must match.
    for name in ("Reply-To", "Cc") if writer else ():
        for mailbox in _MAILBOX.findall((fields.get(name))[: 20 * _LONGEST]):
            other = person(mailbox)
            if other and writer and other.name == writer.name and other.address not in (None, list_):
                return other
    return writer
