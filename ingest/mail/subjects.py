"""What a subject line says: reply marks, tags, and a patch's place in its series."""

import re
from functools import lru_cache

from msgspec import Struct
from msgspec.structs import replace

_LONGEST = 2000
_FORWARD = "fwd?|wg|tr|rv|enc|vb|vl|pd|doorst|weitergeleitet|ilt|πρθ|пересл|továbbítás|转寄|轉發|转发|轉寄|転送|전달"
_PREFIX = re.compile(
    r" ?(?:\(subset\)|\[(?P<tag>[^\[\]]*+)\](?: ?:)?"
    r"|(?:(?P<reply>re|aw|sv|vs|antw|antwort|antwoord|odp|res|ref|rif|r|réf\.?|rép|vá|ynt|atb|απ|σχετ|отв|ответ|на"
    r"|відповідь|відп|bls|trả lời|رد|ตอบกลับ|השב|回复|回覆|答复|答覆|回复邮件|返信|회신|답장)"
    rf"|(?P<forward>{_FORWARD}))"
    r" ?(?:\[\d++\]|\(\d++\)|\^\d++)? ?[:：])",
    re.IGNORECASE,
)
_PATCH_WORD = re.compile(r"(?<![a-z])(?:rfc)?patch(?:es|set)?(?:v\d|\b|\d|_)", re.IGNORECASE)
_VERSION = re.compile(r"(?:\b|(?<=patch)|(?<=patchset)|(?<=rfc)|_)v\.?(\d{1,3})(?!\d|\.\d)", re.IGNORECASE)
_PART = re.compile(r"(?<![\d.])(\d{1,4}) ?(?:/|of) ?(\d{1,4})(?![\d.])")
# A build robot's "[tree:branch 3/7]" counts commits, not the mails of a series.
_SERIES_TAG = re.compile(r"(?:[^:, ]++[, ]++)*(?:v\d{1,3}|\d{1,4} ?(?:/|of) ?\d{1,4})|rft", re.IGNORECASE)
_RFC = re.compile(r"\brfc(?:v\d++)?\b(?![ -]?\d{3,}(?!/))|\brfcpatch", re.IGNORECASE)
_RFC_TITLE = re.compile(r"(?:rfc|proposal) ?[:-]|\(rfc\)", re.IGNORECASE)
_DRAFT = re.compile(r"\b(?:wip|draft|dnm|do not merge|don't merge)\b", re.IGNORECASE)
_DRAFT_TITLE = re.compile(r"(?:wip|draft) ?:|wip |\(wip\)", re.IGNORECASE)
_RESEND = re.compile(r"\b(?:resend|resent|repost)\b", re.IGNORECASE)
_PULL = re.compile(r"\bgit pull\b|^pull(?: request)?(?: v\d|$| \d)", re.IGNORECASE)
_PR_NUMBER = re.compile(r" ?\(PR #\d++\)$")
_LIST_TAG = re.compile(
    r"[\w.+-]+[-_](?:dev|devel|developers?|users?|discuss(?:ion)?|commits|list|patches|announce|checkins)"
    r"|[\w.-]++@[\w.-]++|[\w.-]++:\d++|llvmdev",
    re.IGNORECASE,
)
# What companies' gateways stamp on mail from outside.
_GATEWAY_TAG = re.compile(r"re|ext|external(?: e?mail| sender)?|spam|suspected spam|caution", re.IGNORECASE)


class Subject(Struct, frozen=True, kw_only=True):
    # Without reply marks, list tags, "[PATCH ...]" and "(PR #N)"; with topic tags.
    title: str
    # Without reply marks and any leading tag: equal in all copies of a mail.
    bare: str
    # Every leading tag, without its brackets.
    tags: tuple[str, ...] = ()
    # The tag that names the list, in lower case.
    list_name: str | None = None
    version: int | None = None
    part: int | None = None
    parts: int | None = None
    is_reply: bool = False
    # Whether the first mark is "Fwd:", in any language.
    is_forward: bool = False
    is_patch: bool = False
    is_rfc: bool = False
    draft: bool = False
    resend: bool = False


def parse(subject: str, list_name: str | None = None) -> Subject:
    """What the subject says. `list_name` helps to tell the list's own tag from a topic's."""
    is_tagged = list_name and f"[{list_name}]" in subject.lower() and not _LIST_TAG.fullmatch(list_name)
    return _parse(subject, list_name if is_tagged else None)


@lru_cache(maxsize=1024)
def _parse(subject: str, list_name: str | None) -> Subject:
    subject = " ".join(subject[:_LONGEST].split())
    tags: list[str] = []
    is_reply = is_forward = False
    start = 0
    while prefix := _PREFIX.match(subject, start):
        is_forward = is_forward or bool(prefix["forward"] and not is_reply)
        is_reply = is_reply or bool(prefix["reply"])
        if prefix["tag"] and prefix["tag"].strip():
            tags.append(prefix["tag"].strip())
        start = prefix.end()
    bare = subject[start:].strip()
    tagged = _of_tags(tuple(tags), list_name)
    return replace(
        tagged,
        title=f"{tagged.title} {_PR_NUMBER.sub('', bare) if bare.endswith(')') else bare}".strip(),
        bare=bare,
        is_reply=is_reply,
        is_forward=is_forward,
        is_patch=tagged.is_patch or bare.startswith("PATCH:"),
        is_rfc=tagged.is_rfc or bool(_RFC_TITLE.match(bare)),
        draft=tagged.draft or bool(_DRAFT_TITLE.match(bare)),
    )


@lru_cache(maxsize=1024)
def _of_tags(tags: tuple[str, ...], list_name: str | None) -> Subject:
    """What a subject of these tags alone says."""
    lists = [tag for tag in tags if tag.lower() == list_name or _LIST_TAG.fullmatch(tag)]
    others = [tag for tag in tags if tag not in lists]
    process = [tag for tag in others if _is_about_process(tag)]
    topics = [tag for tag in others if not (tag in process or _GATEWAY_TAG.fullmatch(tag))]
    words, all_words = " ".join(process), " ".join(tags)
    version, part = _VERSION.search(words), _PART.search(words)
    return Subject(
        title="".join(f"[{tag}]" for tag in dict.fromkeys(topics)),
        bare="",
        tags=tags,
        list_name=lists[0].lower().partition(":")[0] if lists else None,
        version=int(version[1]) if version else None,
        part=int(part[1]) if part else None,
        parts=int(part[2]) if part else None,
        is_patch=bool(_PATCH_WORD.search(words) or _PULL.search(words)),
        is_rfc=bool(_RFC.search(all_words)),
        draft=bool(_DRAFT.search(all_words)),
        resend=bool(_RESEND.search(words)),
    )


def _is_about_process(tag: str) -> bool:
    """Whether a tag says how the mail is to be taken, as "PATCH net v2 1/3" does, and not what it is about."""
    words = _PATCH_WORD.search(tag) or _RFC.search(tag) or _RESEND.search(tag) or _PULL.search(tag)
    return bool(words or _SERIES_TAG.fullmatch(tag))
