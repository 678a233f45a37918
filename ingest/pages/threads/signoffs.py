"""The name under a mail. On a page without headers it shows both who wrote and where the mail ends."""

import re

from ingest.mail import signatures

_NAME = r"[^\W\d_][\w.'’-]*+(?: [^\W\d_][\w.'’-]*+){0,2}+"
_SIGNED = re.compile(rf"\s*+(?:(?P<dash>[-~/–—]{{1,3}}+) ?)?(?P<name>{_NAME})")
_ON_ONE_LINE = re.compile(rf"(?P<farewell>[A-Za-z ]{{2,30}}+), ?[-~]?(?P<name>{_NAME})")
_ANSWERS = frozenset({
    "agreed", "done", "yes", "no", "yep", "ok", "okay", "sure", "right", "true", "indeed", "exactly", "ping",
    "ditto", "fixed", "thanks", "thank", "correct", "same", "nice", "good", "great", "ack", "thoughts",
})  # fmt: skip
# A word or two on a line of their own, with more prose below, are a heading sooner than a name.
_HEADING = re.compile(
    r"\w{10}|[ .]|(?:ion|ing|ary|ity|ce|ment|ew|al|ed|[^aeiou]s|[^m]es|ure|ly|re|ut)$"
    r"|^(?:Design|Problem|Plan|Status|Scope|Goal|Example|Usage|Note|Test|Step|Idea|Issue|Context|Impact|Abstract"
    r"|Intro|Result|Approach|Cost|Syntax|Timeline|Update|Then|Or|And|Also|Now|Code|Error|Why|How|What|Next)$"
)
_LONGEST = 60
_LONGEST_CARD_LINE = 70


def is_farewell(line: str) -> bool:
    """Whether the line is a farewell, such as "Cheers,"."""
    return len(line) < _LONGEST and signatures.is_closing(f"{line.strip()}\nName")


def signer(line: str, above: str, known: set[str], *, apart: bool, last: bool) -> str | None:
    """The name, if this line signs a mail.

    `above` is the same writer's line before it, `apart` whether an empty line lies between them, and
    `last` whether no more prose follows. `known` has the words of all names on the page, in lower case.
    """
    if len(line) > _LONGEST:
        return None
    if (found := _ON_ONE_LINE.fullmatch(line.strip())) and above and is_farewell(found["farewell"]):
        # "Thanks, Ada." is said to Ada.
        return found["name"] if found["name"][0].isupper() and not line.endswith(".") else None
    found = _SIGNED.fullmatch(line)
    if not found:
        return None
    name = found["name"].rstrip(".")
    parts = name.split()
    familiar = all(part.lower() in known for part in parts)
    capitals = parts[0][0].isupper() and parts[-1][0].isupper()
    if parts[0].lower() in _ANSWERS or is_farewell(name) or not (familiar or capitals or len(parts) == 1):
        return None
    if is_farewell(above):
        return name
    if found["dash"]:
        return name if _is_dashed_name(line, above, familiar=familiar, apart=apart, last=last) else None
    if not above or not capitals or not (apart or above.endswith((".", "?", "!", ")"))):
        return None
    unknown = apart and name.istitle() and not line.endswith(".")
    return name if familiar or (unknown and (last or not _HEADING.search(name))) else None


def _is_dashed_name(line: str, above: str, *, familiar: bool, apart: bool, last: bool) -> bool:
    """Whether the line is a name after a dash, and no item of a list or compiler's flag."""
    text = line.strip()
    if text.startswith(("~", "—", "–")) or familiar:
        return True
    if above.lstrip().startswith(("-", "*")) or above.endswith(":") or re.search(r"\w-[a-z]|\d", text):
        return False
    return text.lstrip("-/ ")[0].isupper() or (apart and last)


def is_card(lines: list[str]) -> bool:
    """Whether this paragraph, which stands under a name, only gives a post, a firm or an address."""
    if any(len(line) > _LONGEST_CARD_LINE or line.endswith(("?", "!")) for line in lines):
        return False
    closing = ["Regards,", "Name"]
    return not re.search(r"(?: (?!at )[a-z]++){3}", " ".join(lines)) and signatures.strip(closing + lines) == closing
