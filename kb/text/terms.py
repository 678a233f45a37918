"""Stop words, plurals and inverse document frequency, for all that compares texts by their words."""

import math

_FUNCTION_WORDS = """
    a about also am an and any are aren as at be because been being but by can could d did didn do does
    doesn don for from had has have he her here his how i if in into is isn it its just ll m may me might my
    of on or our re s she should shouldn so some such t than that the their them then there these they this
    those to too us ve very was wasn we were what when where whether which while who whom whose why will with
    won would wouldn you your
"""
_EVERYDAY_WORDS = """
    above after again against all almost already always another anyone anything around back before below best
    better between both cannot doing done down during each either else etc even ever every few get gets getting go
    going good got having hello hi however instead least less let like made make makes making many maybe more most
    much must need needed needs no non nor not now off ok old once one onto out over own per please really same see
    seem seems since something still thank thanks thing things think though through two under until up upon use
    used uses using via vs want wants way ways well within without yes yet
"""

# Lower case. These say how a sentence is put, never what it is about, so a query does without them.
STOP_WORDS = frozenset(_FUNCTION_WORDS.split())
# With these, the words that cannot name a subject. Some of them ("not", "before") do matter in a query.
COMMON_WORDS = STOP_WORDS | frozenset(_EVERYDAY_WORDS.split())


def singular(word: str) -> str:
    """A lower-case English word without its plural ending: a key to compare by, not always a word."""
    if len(word) > 4 and word.endswith("ies"):
        return word[:-3] + "y"
    if word.endswith(("xes", "sses", "ches", "shes")) and not word.endswith("caches"):
        return word[:-2]
    return word[:-1] if len(word) > 3 and word.endswith("s") and not word.endswith("ss") else word


def idf(having: float, among: float) -> float:
    """BM25's inverse document frequency, always above 0, of a term that `having` of `among` documents have."""
    return math.log(1 + (max(among - having, 0) + 0.5) / (having + 0.5))
