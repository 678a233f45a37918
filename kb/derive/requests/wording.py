"""A sentence in the one spelling that the patterns of requests expect."""

import re

from kb.text import memo
from kb.text.terms import singular
from kb.text.tokens import STOP

# Marks a word as code.
CODE = "`"

_SPELLINGS = {
    "should not": "shouldn't shouldnt mustn't",
    "do not": "don't dont doesn't doesnt",
    "is not": "isn't aren't",
    "would not": "wouldn't",
    "can not": "can't cannot couldn't",
    "should": "must shall ought",
    "can": "could",
    "might": "may",
    "is": "are",
    "it is": "it's that's they're",
    "there is": "there's",
    "i would": "i'd",
    "you would": "you'd",
    "you is": "you're",
    "you will": "you'll",
    "we will": "we'll",
    "it would": "it'd that'd",
    "lets": "let's",
    "it": "this these those them they",
    "a": "an",
    "please": "pls plz kindly",
    "maybe": "perhaps possibly ideally preferably",
    "instead": "rather",
    f"{STOP} nit {STOP}": "nit nits nitpick μnit µnit micro-nit style-nit",
    # These change the tone of a request and not its sense.
    "": "really just actually also quite very totally definitely certainly simply basically probably likely still "
    "personally much imo imho fwiw now here again always generally usually typically normally even slightly too "
    "btw indeed entirely completely",
}
_NORMAL = {word: normal for normal, words in _SPELLINGS.items() for word in words.split()}
# Names for one thing, as they are in lower case and in the singular.
_SYNONYMS = {
    "blank line": "empty line|newline|new line",
    "commit message": "commit description|commit log|commit msg|patch description|commit text|commit body",
    "pr description": "pull description|pull request description|op",
    "pr title": "pull title|pull request title",
    "separate commit": "own commit|different commit|dedicated commit|own patch|separate patch|different patch"
    "|prep patch|preparatory patch|prep commit|preparatory commit|standalone patch|seperate commit",
    "separate pr": "own pr|different pr|another pr|separate pull request|separate pull|seperate pr",
    "release note": "release-note|changelog entry|changelog|changelog.md|relnote",
    "test": "test case|testcase|test coverage|unit test|functional test|regression test",
    "comment": "code comment|explanation",
    "brace": "curly brace|curly bracket|bracket",
    "parenthesis": "parenthese|paren|parenthesi",
    "whitespace": "white space|white-space",
    "argument": "arg|param|parameter",
    "doxygen comment": "doxygen doc|doxygen documentation",
    "doc": "documentation",
    "man page": "manpage|man page entry|man page patch",
    "helper": "helper function|helper method|separate function|own function",
    "const reference": "const ref|const-ref|const-reference|constant reference",
    "scripted-diff": "scripted diff",
    "assert": "assertion",
    "indentation": "indent|indention",
    "variable": "var",
    "signed-off-by": "signed-off-by line|signed-off-by tag|sign-off|signoff|sob",
}
_SAME = {name: usual for usual, names in _SYNONYMS.items() for name in names.split("|")}
_SYNONYM = re.compile(rf"(?<!\S)(?:{'|'.join(map(re.escape, sorted(_SAME, key=len, reverse=True)))})(?!\S)")

_CODE_SPAN = re.compile(r"`++([^`]{1,300}+)`++")
_LINK = re.compile(r"\]\([^()\s]*+\)|https?://\S++")
_NAME = re.compile(r"[A-Za-z_]\w++(?:(?:::|[./-])[A-Za-z_]\w*+)*+")
_PIECE = re.compile(r"`[^`]++|@?\w++(?:(?:::|['./-])\w++)*+(?:(?!\(s\))\(\)?)?|[,;:()!?.—–]|^-++$")
_IS_CODE = re.compile(r"\w_|_\w|::|\(|[a-z][A-Z]|\w\w\.\w")


def normalize(sentence: str) -> str:
    """Return lower-case words with `STOP` around each clause. Code is its first name, after `CODE`."""
    if "/" in sentence:
        sentence = _LINK.sub("", sentence)
    if "`" in sentence:
        sentence = _CODE_SPAN.sub(_first_name, sentence)
    return " ".join(filter(None, [STOP, *map(_words, sentence.split()), STOP]))


def usual_names(words: list[str]) -> list[str]:
    """Return a noun phrase in the singular, and with the usual name for each thing."""
    phrase = " ".join(word if word[0] == CODE else singular(word) for word in words)
    return _SYNONYM.sub(lambda match: _SAME[match[0]], phrase).split()


def _first_name(span: re.Match[str]) -> str:
    code = span[1].strip()
    name = _NAME.search(code)
    return f" {CODE}{name[0] if name else ''.join(code.split())[:10] or '_'} "


@memo.by_word
def _words(chunk: str) -> str:
    if chunk.isalpha() and chunk[1:].islower():
        return _NORMAL.get(chunk.lower(), chunk.lower())
    found = []
    for piece in _PIECE.findall(chunk.replace("’", "'")):
        word = piece.lower()
        if piece[0] == CODE:
            found.append(word)
        elif not (piece[0].isalnum() or piece[0] == "_"):
            found.append(STOP)
        elif _IS_CODE.search(piece):
            # The rest of the chunk is its arguments.
            return " ".join([*found, CODE + word.rstrip("()"), *[STOP][: chunk[-1] in ",.?;:"]])
        elif normal := _NORMAL.get(word, word):
            found.append(normal)
    return " ".join(found)
