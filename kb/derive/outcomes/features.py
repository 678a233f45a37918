"""What the model of outcomes sees of a thread: who spoke when, and what each party said.

The same words mean different things from different parties ("you're right"), so features are marked
with their speaker's party, after a slash.
"""

from collections.abc import Sequence
from itertools import pairwise

from kb.derive.verdicts import Exchange
from kb.text import ngrams
from kb.text.ngrams import Feature
from kb.text.phrases import Sentence

# The change's author, whoever raised the point, and anyone else.
AUTHOR, RAISER, OTHER = "A", "R", "O"


def parties(exchange: Exchange) -> list[str]:
    """The party of each turn. Where the author is unknown, whoever answers first is taken for them."""
    turns = exchange.turns
    raiser = turns[0].speaker
    found = [AUTHOR if t.role == "author" else RAISER if t.speaker == raiser else OTHER for t in turns]
    if exchange.author_known or OTHER not in found:
        return found
    answerer = turns[found.index(OTHER)].speaker
    return [AUTHOR if turn.speaker == answerer else party for turn, party in zip(turns, found, strict=True)]


def decisive(who: Sequence[str]) -> range:
    """The turns that can show the outcome: the author's last reply and all after it, else every reply."""
    start = max((index for index in range(1, len(who)) if who[index] == AUTHOR), default=1)
    return range(start, len(who))


def of(exchange: Exchange, texts: Sequence[Sequence[Sentence]]) -> set[Feature]:
    """The thread's structure, its point, and its replies."""
    who = parties(exchange)
    found = _of_point(exchange.turns[0].text, texts[0])
    found.update([f"@turns{min(len(who), 5)}", f"@first{who[0]}", f"@last{who[-1]}", f"@ends{''.join(who[-2:])}"])
    if AUTHOR not in who[1:]:
        found.add("@no-author")
    if exchange.turns[-1].stance in ("approve", "applied"):
        found.add("@ends-signed-off")
    late = decisive(who)
    for index in range(1, len(who)):
        text, party = texts[index], AUTHOR if who[index] == AUTHOR else RAISER
        if index not in late:
            found.update(ngrams.cues(text), ngrams.cues(text, f"/early{party}"))
            continue
        shape = ngrams.shape(exchange.turns[index].text, text)
        found.update(ngrams.marked(shape, f"/{party}"), ngrams.cues(text[:1], f"/opens{party}"))
        for sentence in text:
            found.update(of_reply(sentence, party))
        if index == len(who) - 1:
            found.update(ngrams.cues(text, f"/last{who[index]}"), ngrams.marked(shape, f"/last{who[index]}"))
    return found


def of_reply(sentence: Sentence, party: str) -> list[Feature]:
    """The features of one sentence in a decisive turn."""
    cues = ngrams.cues([sentence])
    if sentence.affirms("later"):
        # "Will do in a follow-up" and "added a TODO" change nothing here.
        cues = [cue for cue in cues if cue not in ("#done", "#will-do")]
    mark = "/A" if party == AUTHOR else "/R"
    found: list[Feature] = [*cues, *sentence.words, *pairwise(sentence.words), *ngrams.marked(cues, mark)]
    # Most replies are the author's, so unmarked words already stand for theirs.
    return found if party == AUTHOR else found + ngrams.marked_words(sentence, mark)


def _of_point(raw: str, text: Sequence[Sentence]) -> set[Feature]:
    found: set[Feature] = {*ngrams.cues(text, "/point"), *ngrams.marked(ngrams.shape(raw, text), "/point")}
    for sentence in text:
        if sentence.asks:
            found.update(ngrams.marked_words(sentence, "/point"))
    return found
