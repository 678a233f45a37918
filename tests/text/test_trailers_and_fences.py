import pytest

from ingest.text import fences, trailers

ADA = "Ada Quill <ada@example.org>"


@pytest.mark.parametrize(
    ("start", "roles"),
    [
        ("Reviewed-by: ", ("reviewed",)),
        ("  reviewed-By : ", ("reviewed",)),
        ("Reviewed by: ", ("reviewed",)),
        ("Acked-by ", ("acked",)),
        ("Reviewed-and-Tested-by:", ("reviewed", "tested")),
        ("Acked/tested-by: ", ("acked", "tested")),
        ("NAKed-by: ", ("nacked",)),
        ("R-b: ", ("reviewed",)),
        ("Co-authored-by: ", ("co-authored",)),
        ("Signed-off-by: ", ("signed-off",)),
    ],
)
def test_spellings_of_a_trailer(start, roles):
    (found,) = trailers.find(f"Fine.\n\n{start}{ADA}\n")
    assert (found.roles, found.value) == (roles, ADA)


@pytest.mark.parametrize("text", [f"> Acked-by: {ADA}", "Tested by running it twice.", f"Add my Acked-by: {ADA}"])
def test_what_is_no_trailer(text):
    assert (trailers.find(text), trailers.without(text)) == ([], text)


def test_text_without_trailers():
    assert trailers.without(f"Fine.\nCc: {ADA}\nAcked-by: {ADA}").strip() == "Fine."


def test_prose_and_code_alternate():
    text = "Try\n```suggestion\na();```\nor ```b()```\n~~~\n```\nc();"
    assert fences.split(text) == ["Try", "a();", "or ```b()```", "```\nc();", ""]
    assert [fence.info for fence in fences.find(text)] == ["suggestion", ""]
    assert fences.without(text, "CODE") == "Try\nCODE\nor ```b()```\nCODE\n"
