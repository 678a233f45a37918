import pytest

from kb.derive.outcomes import Exchange, Turn, judge

REQUEST = "This loop should use the iterator."
QUESTION = "What is this flag for?"


def exchange(*turns, **facts):
    """Each turn is "A: words" from the author, or the same under any other letter from a reviewer."""
    parts = [turn.split(": ", 1) for turn in turns]
    made = [Turn(text=text, role="author" if who == "A" else "reviewer", speaker=who) for who, text in parts]
    return Exchange(turns=tuple(made), **facts)


@pytest.mark.parametrize(
    ("outcome", "reply"),
    [
        ("accepted", "Done."),
        ("accepted", "Good catch, fixed in 4f9c2d17."),
        ("accepted", "Done in a separate commit."),
        ("accepted", "Will change it in v3."),
        ("accepted", "You're right."),
        ("accepted", "Oops, leftover from debugging."),
        ("declined", "I'd rather leave it as is."),
        ("declined", "That doesn't work here, because the list is changed while we walk it."),
        ("deferred", "Good idea, maybe not in this PR."),
        ("deferred", "I'll do that in a follow-up."),
        ("deferred", "That is out of scope here; I added a TODO."),
        ("open", "What do you mean?"),
    ],
)
def test_the_authors_reply_to_a_request(outcome, reply):
    assert judge(exchange(f"R: {REQUEST}", f"A: {reply}")).label == outcome


def test_a_question_is_answered_by_the_reply_that_explains():
    answer = "It tells the loader that the table is sorted."
    verdict = judge(exchange(f"R: {QUESTION}", f"A: {answer}", "R: I see, thanks for the explanation."))
    assert (verdict.label, verdict.turn, verdict.evidence) == ("answered", 1, answer)


def test_the_same_words_from_the_reviewer_withdraw():
    turns = f"R: {REQUEST}", "A: The iterator skips hidden rows.", "R: You're right."
    assert judge(exchange(*turns)).label == "declined"


def test_the_end_counts():
    turns = f"R: {REQUEST}", "A: I prefer to keep it.", "R: It is quadratic, though.", "A: OK, changed."
    verdict = judge(exchange(*turns))
    assert (verdict.label, verdict.turn, verdict.evidence) == ("accepted", 3, "OK, changed.")


def test_a_point_that_is_raised_again_is_open():
    turns = f"R: {REQUEST}", "A: Done.", "R: This is still not fixed. Did you forget to push?"
    assert judge(exchange(*turns)).label == "open"


def test_reviewers_who_agree_settle_nothing():
    assert judge(exchange(f"R: {REQUEST}", "S: +1")).label == "open"


def test_the_evidence_is_the_sentence_that_defers():
    reply = "The table came from the old parser. Let's leave that for a follow-up PR. It has three users."
    assert judge(exchange(f"R: {REQUEST}", f"A: {reply}")).evidence == "Let's leave that for a follow-up PR."


def test_an_unknown_author_is_taken_to_be_whoever_answers():
    assert judge(exchange(f"R: {REQUEST}", "S: Good point.", author_known=False)).label == "accepted"


def test_a_lone_remark_is_open_unless_it_takes_itself_back():
    assert judge(exchange(f"R: {REQUEST}")).label == "open"
    assert judge(exchange("R: This is never fixed up.")).label == "open"
    assert judge(exchange(f"R: {REQUEST} Edit: never mind.")).label == "declined"


def test_words_outrank_the_resolved_mark():
    assert judge(exchange(f"R: {REQUEST}", "A: I'd rather leave it as is.", resolved=True)).label == "declined"


def test_a_thread_without_words():
    assert judge(Exchange(turns=())).label == "open"
    assert judge(exchange("R: ", "A: ")).evidence is None


def test_a_very_long_thread():
    assert judge(exchange(*[f"R: {REQUEST}", "A: Done."] * 5_000)).turn == 9_999
