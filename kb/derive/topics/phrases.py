"""The key phrase of a discussion: the words of its title that its messages keep coming back to."""

import re
from itertools import pairwise

from kb.derive.timeline import Timeline
from kb.derive.topics import tags, words

COMMON = words.folds("""
    a about above after again against all almost already also always am an and another any anyone anything
    are around as at back be because been before being below best better between both but by can cannot
    could did didn do does doesn doing don done down during each either else etc even ever every few for
    from get gets getting go going good got had has have having he hello her here hi his how however i if
    in instead into is isn it its just least less let like ll made make makes making many may maybe me might
    more most much must my need needed no non nor not now of off ok old on once one onto or our out over own
    per please really same see seem she should since so some something still such than thank that the their
    them then there these they thing think this those though through to too two under until up upon us use
    used using ve very via vs want way we well were what when where whether which while who why will with
    within without won would yes yet you your
""")
# Words for what is being done, or that any change could have in its title.
_EMPTY = COMMON | words.folds("""
    adding added allow allowing avoid based change changed changing check class code convert correct create
    delete disable driven drop emit enable ensure failure file found function handle handling implement
    improve improving introduce introducing keep method missing move moving option possible prevent problem
    provide reduce release removing rename replace return run running set simple simplify start stop support
    switch trying unused updated updating value version work working wrong fixing failed fail case time
    announcement request pull bump count number
""")
_TOKEN = re.compile(r"[^\W\d][\w+#]*(?:[.-]\w+)*|\S")
_ADVERB_ENDINGS = ("dly", "ely", "gly", "lly", "rly", "sly", "tly")
_READ = 8_000
_MESSAGES = 20
_LONGEST_TITLE = 300


def key_phrase(found: Timeline) -> str | None:
    """One or two words of the title, or None if it has none with any content."""
    title = (found.title or "")[:_LONGEST_TITLE]
    tokens = _TOKEN.findall(tags.of_title(title)[1])
    own_names = words.own_names(found.project)
    kept = [token if _has_content(token, own_names) else None for token in tokens]
    if not any(kept):
        return None
    text = " ".join(post.said.text[:_READ] for post in found.posts[:_MESSAGES] if post.said.role != "bot")
    said = f" {text[:_READ]}".lower().replace("\n", " ").replace("`", " ")

    def uses(phrase: str) -> int:
        return said.count(f" {phrase.lower().removesuffix('s')}")

    best = max(filter(None, kept), key=lambda word: (uses(word), len(word)))
    # If the messages also use it together with its neighbour in the title, the two are one term.
    pairs = [f"{one} {two}" for one, two in pairwise(kept) if one and two and best in (one, two)]
    term = max((pair for pair in pairs if uses(pair) and words.is_topic(pair)), key=uses, default=best)
    # A capital that only starts a title is no part of the spelling.
    return " ".join(word.lower() if word.istitle() else word for word in term.split())


def _has_content(token: str, own_names: frozenset[str]) -> bool:
    folded = words.fold(token)
    if token.islower() and token.endswith(_ADVERB_ENDINGS):
        return False
    return len(token) > 2 and words.is_topic(token) and folded not in _EMPTY and folded not in own_names
