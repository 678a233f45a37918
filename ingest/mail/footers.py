"""What lists, archives and companies append to a mail: footers, notices of attachments and disclaimers."""

import re

NEXT_PART = "-------------- next part --------------"

_FOOTER = re.compile(
    r"mailing.?list|un-?subscri|/listinfo|/mailman/|majordomo|listserv|you (?:are receiving|received) this"
    r"|automatically generated|message (?:is|was) sent|list archives?|archives?:|virus|yahoo|sponsor"
    r"|confidential|intended recipient|liste de diffusion|lista de|abmelden|désinscri|groups\.google"
)
# These make a footer of a line and all below it, even with no ruler above.
_FOOTER_LINE = re.compile(
    r"\n[^\w\n]*+(?:to (?:unsubscribe|post to this group)|unsubscribe\b[^\n]{0,20}:|more majordomo info"
    r"|you (?:are receiving|received) this|[\w.-]++ mailing list(?: -- [^\n]++)?(?=\n)"
    r"|sent (?:from|via|with|using) (?:my |the [^\n]{0,60}mailing list|yahoo|mail for|outlook|proton|gmail)"
    r"(?![^\n]{45,}+(?<!com\.))|get outlook for|von meinem [^\n]{0,30}gesendet|envoyé de mon|enviado d\w+ m"
    r"|sendt fra min|skickat från min|inviato da|verzonden (?:met|vanaf)"
    r"|view this message in context|this (?:e-?mail|message) (?:has been|was) (?:scanned|checked|sent)"
    r"|(?:confidentiality|legal) (?:note|notice|disclaimer)|this posting is provided"
    r"|(?:your use of )?yahoo! groups|do you yahoo)"
)
_DISCLAIMER = re.compile(
    r"intended\s(?:recipient|addressee|(?:solely|only)\sfor\sthe)|received\sthis\s\w[\w-]*+\sin\serror"
    r"|(?:confidential|proprietary)\s(?:and|or|and/or)\s(?:legally\s|may\sbe\s)?privileged"
)
# Pipermail's notice in place of an attachment. Its URL may be wrapped onto a line of its own.
_SCRUBBED = re.compile(
    r"\n(?:An? [^\n]{1,60}? was scrubbed\.\.\.(?:\n(?:Name|Type|Size|Desc|From|Subject|Date): [^\n]*+)*+"
    r"(?:\nU(?:RL|rl) ?:\s?[^\n]*+)?|Skipped content of type [^\n]*+"
    r"|\[Non-text portions of [^\n]*+|\[ Picked text/plain [^\n]*+|\t?\[\[alternative HTML version [^\n]*+)"
)
_LIST_FOOTER = re.compile(
    r"\n(?:-{14} next part -{14}\n"
    r"|_{47}\n[^\n]*+\n(?:[^\n]*+\n){0,2}?[^\n]*?(?:/listinfo/|To unsubscribe send)"
    r"|-{69}\nTo unsubscribe, e-mail: )"
)
_FURTHER_LINE = re.compile(
    r"An? .{1,60}? was scrubbed|(?:Name|Type|Size|Desc|U(?:RL|rl)) ?:|<?https?://\S*+(?: <\S++)?$"
    r"|[\w.+-]++(?: at |@)[\w.-]++(?: ?<mailto:.*)?$|\S++>$|To unsubscribe\b|For (?:more options|additional commands)"
)


def has_footer_words(text: str) -> bool:
    """Whether the text speaks of subscriptions, archives or viruses, as one under a ruler does in a footer."""
    return _FOOTER.search(text.lower()) is not None


def first_footer_line(text: str) -> int | None:
    """The number, from 0, of the first line that makes a footer of itself and of all below it."""
    lowered = f"\n{text.lower()}\n"
    found = _FOOTER_LINE.search(lowered)
    return lowered.count("\n", 0, found.start()) if found else None


def starts_footer(line: str) -> bool:
    return first_footer_line(line) == 0 or line.endswith(" mailing list")


def continues_footer(line: str) -> bool:
    return _FURTHER_LINE.match(line) is not None


def is_disclaimer(text: str) -> bool:
    text = text.lower()
    is_legal = "confidential" in text or "prohibited" in text or "sender" in text
    return is_legal and _DISCLAIMER.search(text) is not None


def without_attachment_notices(text: str) -> str:
    return _SCRUBBED.sub("", text)


def without_footer(text: str) -> str:
    """A robot's text without Mailman's or ezmlm's footer. It is cut only there, since a comment may hold anything."""
    found = _LIST_FOOTER.search(text)
    return text[: found.start()] if found else text
