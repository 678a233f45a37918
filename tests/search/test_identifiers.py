import pytest

from kb.search.identifiers import indexed


@pytest.mark.parametrize(
    ("text", "added"),
    [
        ("", ""),
        ("Plain words, ALL of them. ", ""),
        ("flushAll", " flush All"),
        ("call flush_all() and then (_drain_IOQueue).", " flushall drainIOQueue IO Queue"),
        ("café utf8Name or x86_64", " utf8 Name x8664"),
        ("a_" * 61, ""),
    ],
)
def test_the_other_forms_of_names_follow_the_text_wherever_they_stand(text, added):
    assert indexed(text) == text + added
