import pytest

from kb.derive import points
from kb.derive.stances import StanceInput, judge
from kb.derive.verdicts import FIRM, PLAIN, WEAK

SHA = "4f9c2d17ab03"
ADA = "Ada Quill <ada@example.org>"


def stance(text, **context):
    return judge(StanceInput(text=text, **context)).label


@pytest.mark.parametrize(
    "text",
    [
        "LGTM",
        "LGTM with nits.",
        "lgtm modulo the typo in the header",
        "LG, thanks!",
        "Still LGTM.",
        "LGTM once the bots are green.",
        "The new version LGTM, thanks for the patience.",
        f"ACK {SHA}",
        f"re-utACK {SHA}, only the comment moved",
        f"Concept ACK and code review ACK {SHA}",
        "Tested ACK",
        "ACK, but it needs a rebase",
        "bors r+",
        "@bors r=quill",
        "r=me with the test renamed",
        "Thanks!\n\nmaintainer merge",
        "/lgtm\n/approve",
        "Patch Set 3: Code-Review+2",
        "+1 (binding)",
        "Ship it!",
        ":shipit:",
        "Approved.",
        "Marked as reviewed by quill (Reviewer).",
        "Looks good to me.",
        "Looks good, thanks!",
        "Looks good, just two minor nits.",
        "This is good to go.",
        "I'm happy with this patch.",
        "Feel free to merge.",
        "I am fine landing this.",
        f"Signed:\n```\n-----BEGIN PGP SIGNED MESSAGE-----\n\nACK {SHA}\n```",
    ],
)
def test_sign_offs(text):
    assert stance(text) == "approve"


@pytest.mark.parametrize(
    "text",
    [
        "Ack. The table is large, but nothing forces us to shrink it yet.",
        "ack, will look tomorrow",
        "I can ACK this after the rebase.",
        "I would ACK if it had a test.",
        "Not an ACK yet.",
        "This needs two more ACKs.",
        "@quill does your ACK still hold?",
        "Could I get an LGTM?",
        "I can't LGTM this until the crash is understood.",
        "Waiting for LGTM from the owners.",
        "LGTM?",
        f"~~ACK {SHA}~~ It crashes on start.",
        f"I retract my ACK {SHA}.",
        'Just write "LGTM" when you are done.',
        "The bot looks for `/lgtm` in comments.",
        "```\nLGTM\n```",
        "<!-- LGTM -->",
        "/lgtm cancel",
        "bors r-",
        "bors try",
        "The peer never sees the ACK packet.",
        "This does not look good to me.",
        "Is this ready to merge?",
        "Not ready to merge.",
        "Once the test is in, this is good to go, if nobody objects.",
        "Looks good at a glance, but I have not reviewed the locking.",
        "Please fix the indentation so this can be merged.",
        "ACK on the rename. NACK on the new flag.",
        "I'll tack it on to the next one.",
        "Patch Set 3: Code-Review+1",
    ],
)
def test_what_only_resembles_a_sign_off(text):
    assert stance(text) not in ("approve", "applied")


@pytest.mark.parametrize(
    ("label", "text"),
    [
        ("concept", "Concept ACK"),
        ("concept", "Approach ACK. Could you add a test?"),
        ("concept", "ACK on the idea"),
        ("concept", "The approach LGTM."),
        ("concept", "I like this idea."),
        ("reject", "NACK"),
        ("reject", "Concept NACK, this belongs in a plugin."),
        ("reject", "Tend to NACK."),
        ("reject", "~Concept ACK~ Edit: NACK"),
        ("reject", "-1 (binding)"),
        ("reject", "Patch Set 2: Code-Review-2"),
        ("reject", "I don't think this is worth it. Closing."),
        ("changes", "Needs rebase."),
        ("changes", "Please squash the two commits."),
        ("changes", "Could you add a test for the empty case?"),
        ("changes", "/hold"),
        ("changes", "Changes requested by quill (Reviewer)."),
        ("changes", "Patch Set 2: Code-Review-1"),
        ("none", "This is not a NACK, only a question."),
        ("none", "I withdraw my NACK."),
        ("none", "cc @quill"),
        ("none", "It's not that I want to block this, I only don't see the need myself."),
        ("none", "I found a way to undo it without deleting the node. It now just resets the opcode instead."),
        ("none", ""),
    ],
)
def test_other_stances(label, text):
    assert stance(text) == label


@pytest.mark.parametrize(
    "text",
    [
        "Applied, thanks!",
        "Thanks Ada, applied.",
        "Pulled, thanks.",
        "Queued up for the next release.",
        "Will queue.",
        "Pushed.",
        "Committed with a few changes to the comments.",
        "Applied to block-next, thanks.",
        "I've applied this to my tree.",
        "LGTM. Merged.",
    ],
)
def test_landings_by_mail(text):
    assert stance(text, kind="mail") == "applied"


@pytest.mark.parametrize(
    "text",
    [
        "This has not been applied yet.",
        "Once this is merged I will rebase mine.",
        "Has this been merged?",
        "It does not apply to the current tree.",
        "Applied and tested, it still hangs.",
        "Applied your suggestion.",
        "That was merged last year.",
        "Will queue if the test passes.",
    ],
)
def test_what_only_resembles_a_landing(text):
    assert stance(text, kind="mail") != "applied"


def test_a_trailer_is_the_evidence():
    verdict = judge(StanceInput(text=f"One typo in the title.\n\nReviewed-by: {ADA}", kind="mail"))
    assert (verdict.label, verdict.basis, verdict.strength) == ("approve", "trailer", FIRM)
    assert verdict.evidence == f"Reviewed-by: {ADA}"


def test_trailers_collected_in_a_patch_are_not_the_senders():
    assert stance(f"Shrink the table.\n\nReviewed-by: {ADA}\nSigned-off-by: Bo <bo@example.org>") != "approve"


def test_a_test_report_is_only_a_weak_sign_off():
    assert judge(StanceInput(text=f"Tested-by: {ADA}", kind="mail")).strength == WEAK


def test_a_set_form_is_found_in_the_middle_of_a_long_text():
    talk = "The cache is filled lazily. " * 40
    assert stance(f"{talk}ACK {SHA}. {talk}") == "approve"


def test_a_request_is_quoted_by_the_sentence_that_asks():
    text = "I ran it on my laptop today. Please squash the commits. See you."
    assert (stance(text), points.plain_request(text, direct=True)) == ("changes", "Please squash the commits.")


@pytest.mark.parametrize("text", ["LGTM", f"ACK {SHA}", "bors r+", "Pushed.", "Applied, thanks!", "NACK"])
def test_an_author_takes_no_stance_on_their_own_change(text):
    assert stance(text, role="author") == "none"


def test_an_author_may_report_the_landing():
    assert stance(f"Landed in {SHA}.", role="author") == "applied"
    assert stance("Pushed.", role="author", kind="mail") == "applied"
    assert stance(f"Pushed as {SHA}, please look again.", role="author") == "none"


@pytest.mark.parametrize(
    "text",
    [
        "Hello:\n\nThis series was applied to example/net-next.git (main)\nby Ada Quill:",
        "Pull request successfully merged into master.",
        f"Pushed as commit {SHA}.",
        f"Closed by commit rG{SHA}: Shrink the table.",
    ],
)
def test_a_robot_may_report_the_landing(text):
    assert stance(text, role="bot") == "applied"


def test_a_robot_that_counts_sign_offs_gives_none():
    assert stance(f"ACK {SHA} by quill", role="bot") == "none"


def test_a_review_state_outranks_prose():
    verdict = judge(StanceInput(text="Please rename the flag.", kind="review", action="approved"))
    assert (verdict.label, verdict.basis) == ("approve", "platform")
    assert stance("LGTM otherwise", kind="review", action="changes_requested") == "changes"


def test_a_set_form_narrows_a_review_state():
    assert stance("Concept ACK", kind="review", action="approved") == "concept"
    assert stance("NACK", kind="review", action="changes_requested") == "reject"


def test_a_dismissed_review_is_weak():
    assert judge(StanceInput(text="LGTM", kind="review", action="dismissed")).strength == WEAK


def test_a_description_has_no_stance():
    assert stance("LGTM", kind="description") == "none"


@pytest.mark.parametrize("text", ["LGTM", "ACK", "Looks good to me.", "Applied.", "+1"])
def test_an_inline_comment_speaks_only_of_its_line(text):
    assert stance(text, kind="inline") not in ("approve", "applied")


def test_prose_in_a_plain_thread_neither_asks_for_changes_nor_signs_off():
    assert stance("Please remove me from this list.", kind="mail", on_change=False) == "none"
    assert stance("Looks good to me.", kind="mail", on_change=False) == "none"
    assert stance(f"Reviewed-by: {ADA}", kind="mail", on_change=False) == "approve"


def test_a_suggestion_asks_for_a_change():
    assert stance("```suggestion\nreturn 0;\n```", kind="inline") == "changes"


def test_ack_under_a_quote_means_understood():
    assert stance("Ack.", quote="The table is large.") == "none"


@pytest.mark.parametrize(
    ("context", "label"),
    [
        ({"kind": "mail"}, "approve"),
        ({"kind": "mail", "on_change": False}, "concept"),
        ({"kind": "mail", "follows": "reject"}, "none"),
        ({}, "concept"),
        ({"follows": "changes"}, "none"),
        ({"follows": "approve"}, "none"),
    ],
)
def test_a_bare_plus_one_depends_on_what_it_answers(context, label):
    verdict = judge(StanceInput(text="+1", **context))
    assert (verdict.label, verdict.strength) == (label, WEAK)


def test_a_sign_off_in_prose_is_weaker_than_a_set_form():
    assert judge(StanceInput(text="Fine to land.")).strength == PLAIN


@pytest.mark.parametrize(
    "piece", ["a", "a ", "ACK, ", "not ", "`", '"', "~a", "<!--", "```\n", ". ", "\n", "a@", "a.", "+1 ", ":a"]
)
def test_a_huge_text_is_judged(piece):
    assert stance(piece * (200_000 // len(piece))) != "applied"
