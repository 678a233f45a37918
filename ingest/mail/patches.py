"""Take a mail's own, unquoted diffs and diffstats out of its text."""

import re

# Every pattern here reads whole lines, each with the line break before it.
_START = re.compile(
    r"\n(?=[-dI@*=MAR])(?:diff -[^\n]*+\n(?:[^\n ]++\n)?"
    r"(?=index |--- |\*\*\* |(?:new|old|deleted) (?:file )?mode|(?:dis)?similarity |rename )"
    r"|(?:Index|Modified|Added|Removed): [^\n]*+\n(?====|--- |diff )|(?:={20,}+\n)?--- [^\n]*+\n(?:\d[^\n]*+\n)?\+\+\+ "
    r"|\*\*\* [^\n]*+\n--- [^\n]*+\n\*{5}|@@ -\d++(?:,\d++)? \+\d++(?:,\d++)? @@)"
)
_HEAD = re.compile(
    r"(?:\n(?:diff |index |(?:Index|Modified|Added|Removed): |={20}|RCS file: |retrieving revision "
    r"|--- |\+\+\+ |\*\*\* (?!\d)"
    r"|(?:new|old|deleted) (?:file )?mode |(?:dis)?similarity index |(?:rename|copy) (?:from|to) "
    r"|Binary files |Only in |[^\n @>]++(?=\n(?:index |\+\+\+ |@@ -))|\d[^\n]*+(?=\n(?:\+\+\+ |@@ -)))[^\n]*+)*+"
)
_HUNK_HEAD = re.compile(r"\n@@@? -\d++(?:,(\d{1,9}))? (?:-[\d,]++ )?\+\d++(?:,(\d{1,9}))? @@[^\n]*+")
# Mailers strip the space from an empty context line, or turn it into a no-break space.
_HUNK_LINES = re.compile(r"(?:\n++(?!-- {0,4}+\n(?![-+ @]|diff )|--- [^\n]*+\n\+\+\+ )[-+ \t\xa0\\][^\n]*+)*+")
_WRAPPED = re.compile(r"\n(?!diff |Index: |@@ |-- ?\n|>)[^\n]++(?=\n[-+ @])")
_OTHER_BODY = re.compile(
    r"\nGIT binary patch(?:\n++(?:literal|delta) \d++(?:\n[^\s]++)*+)*+"
    r"|\n\*{15}[^\n]*+(?:\n++(?:[-+! ] |\*\*\*|--- \d)[^\n]*+)*+"
)
# A diff pasted into prose is often indented, so that no tool applies it.
_INDENTED = re.compile(r"\n([ \t]{1,8}+)(?:diff --git |--- (?=[^\n]*+\n\1\+\+\+ ))[^\n]*+(?:\n++\1[^\n]*+)*+")
_INDENTED_FILE = re.compile(r"\+\+\+ (?<=[ \t]....)")
# `git am` reads these at the top of a patch in place of the mail's own.
_FIELDS = re.compile(r"(?:\n++(?:From|Date|Subject|MIME-Version|Content-[\w-]++): [^\n]*+(?:\n [^\n]++)?)++(?=\n\n)")
_BLANK = re.compile(r"\n*(?=\n)")
_DIFFSTAT = re.compile(
    r"\n {0,4}+(?!>)(?:[^\n|]{1,200}+\| ++(?:\d++ ?[-+!]*+|Bin[^\n]*+)"
    r"|\d++ files? changed(?:,[^\n]*+)?|(?:create|delete) mode \d[^\n]*+|mode change \d[^\n]*+"
    r"|(?:rename|copy|rewrite) [^\n(]*+\(\d++%\)) *+(?=\n)"
)


def extract(text: str) -> tuple[str, str]:
    """The text without its diffs, and the diffs. The text starts and ends with a line break."""
    prose: list[str] = []
    diffs: list[str] = []
    position = 0
    if _INDENTED_FILE.search(text):
        text = _INDENTED.sub(lambda found: found[0].replace("\n" + found[1], "\n"), text)
    while start := _START.search(text, position):
        end = _end_of_file(text, start.start())
        prose.append(text[position : start.start()])
        diffs.append(text[start.start() + 1 : end] + "\n")
        position = end
    prose.append(text[position:])
    return "".join(prose), "".join(diffs)


def without_fields(text: str) -> str:
    fields = _FIELDS.match(text)
    return text[fields.end() :] if fields else text


def log(description: str) -> str:
    """What git would keep of the text above a patch as its commit message."""
    return without_fields(f"\n{description}\n").partition("\n---\n")[0].strip()


def without_diffstat(text: str) -> str:
    first = text.find("|") if " changed" in text else -1
    if first < 0:
        return text
    start = text.rfind("\n", 0, first)
    return text[:start] + _DIFFSTAT.sub("", text[start:])


def _past(pattern: re.Pattern[str], text: str, position: int) -> int:
    found = pattern.match(text, position)
    return found.end() if found else position


def _end_of_file(text: str, start: int) -> int:
    end = _past(_OTHER_BODY, text, _past(_HEAD, text, start))
    while head := _HUNK_HEAD.match(text, _past(_BLANK, text, end)):
        end = _end_of_hunk(text, head)
    return max(end, text.find("\n", start + 1))


def _end_of_hunk(text: str, head: re.Match[str]) -> int:
    """The header's counts tell a line that a mailer wrapped from prose that follows the hunk."""
    old, new = int(head[1] or 1), int(head[2] or 1)
    start = head.end()
    while wrapped := _WRAPPED.match(text, end := _past(_HUNK_LINES, text, start)):
        lines = text.count("\n", start, end)
        old -= lines - text.count("\n+", start, end)
        new -= lines - text.count("\n-", start, end)
        if old <= 0 and new <= 0:
            break
        start = wrapped.end()
    return end
