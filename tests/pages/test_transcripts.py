import pytest

from ingest.pages.detect import is_page
from ingest.pages.parser import parse

POINT = "The load is outside of the loop.\nSo the pipeliner will never touch it, and we can hoist it."


def read(*turns, title="[Tern] Hoist loads\n\n", label="[{}]\n\n"):
    text = title + "\n\n".join(label.format(login) + words for login, words in turns)
    assert is_page(text)
    (record,) = parse(text.encode())
    return record


def points(message):
    return [(remark.quote and " ".join(remark.quote.split()), remark.text) for remark in message.remarks]


@pytest.mark.parametrize("label", ["[{}]\n\n", "[{}]\n", "[@{}] \n\n", "[{}]:\n"])
@pytest.mark.parametrize("title", ["[Tern] Hoist loads\n\n", "Hoist loads\n", "# Hoist loads #12\n\n", ""])
def test_the_first_speaker_is_the_author_and_every_turn_is_kept(label, title):
    turns = [("ada", "Moves loads out of loops."), ("0bo-l", "+1"), ("0bo-l", "+1"), ("ci[bot]", "All checks pass.")]
    record = read(*turns, title=title, label=label)
    assert [(message.author.login, message.text) for message in record.messages] == turns
    assert [message.kind for message in record.messages] == ["description", "comment", "comment", "comment"]
    assert (record.kind, record.author.login, record.messages[-1].author.is_bot) == ("pull_request", "ada", True)
    assert (record.title or "Hoist loads").endswith("Hoist loads")
    assert (record.key[:5], record.created_at, record.project) == ("page:", None, None)


@pytest.mark.parametrize(
    "title",
    ["Hoist loads by ada · Pull Request #12 · example/tern · GitHub\n\n",
     "Hoist loads #12\nhttps://github.com/example/tern/pull/12\n\n"],
)  # fmt: skip
def test_a_page_that_names_its_pull_request_has_that_key(title):
    record = read(("ada", "Moves loads out of loops."), title=title)
    assert (record.key, record.title) == ("example/tern#12", "Hoist loads")


@pytest.mark.parametrize("repeated", [POINT, POINT.replace("\n", " "), POINT.partition("\n")[2]])
@pytest.mark.parametrize("gap", ["\n", "\n\n"])
def test_another_persons_words_repeated_without_marks_are_a_quote(repeated, gap):
    reply = read(("ada", "Moves loads out."), ("bo", POINT), ("cy", f"{repeated}{gap}Then check it.")).messages[2]
    assert (points(reply), reply.parent) == ([(" ".join(repeated.split()), "Then check it.")], "@1")


@pytest.mark.parametrize(
    ("first", "second"),
    [(("bo", "Looks good to me, thanks!"), ("cy", "Looks good to me, thanks!\n\nOne nit.")),
     (("bo", POINT), ("bo", f"{POINT}\n\nHere too.")),
     (("bo", "Please add a test for the case of an empty loop."),
      ("cy", "Please add a test for the case of an empty loop."))],
)  # fmt: skip
def test_the_same_words_are_not_always_a_quote(first, second):
    assert points(read(("ada", "Moves loads out."), first, second).messages[2]) == [(None, second[1])]


@pytest.mark.parametrize(
    "words", ["Set it:\n\n```toml\n[build]\nfast = true\n```", "As in\n[nodiscard]\nthere.", "See\n\n[1]\n\n[snip]"]
)
def test_brackets_in_a_comment_are_no_speaker(words):
    assert [message.text for message in read(("ada", "Moves loads out."), ("bo", words)).messages][1:] == [words]


def test_a_description_may_start_with_a_heading():
    assert read(("ada", "## Summary\n\nMoves loads out."), ("bo", "LGTM")).messages[1].text == "LGTM"


def test_a_description_under_no_name_has_no_author():
    record = read(("bo", "Why only loads?"), title="Hoist loads\n\nMoves every load out of its loop.\n\n")
    assert (record.author, [message.kind for message in record.messages]) == (None, ["description", "comment"])


def test_full_names_may_stand_for_logins():
    record = read(("Ada Byron", "Moves loads out."), ("Emil van Dijk", "Why?"), title="[WIP] Hoist loads\n\n")
    assert ([message.author.name for message in record.messages], record.draft) == (
        ["Ada Byron", "Emil van Dijk"],
        True,
    )


def test_a_transcript_of_nothing_but_a_sign_off_is_known_by_its_title():
    assert is_page("Fix two typos\n\n[ada]\n\n[bo]\n\nACK\n")
    assert not is_page("click\n\n[dev]\npytest\n\n[web]\njinja2\n")


def test_a_number_that_the_title_speaks_of_is_not_its_own():
    (record,) = parse(b"Add a test for #12\n\n[ada]\n\nIt had none before.\n")
    assert (record.title, record.number) == ("Add a test for #12", None)
