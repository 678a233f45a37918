import pytest

from kb.search import passages

PROSE = "The lock is held across the walk, so a second reader has to wait until the first one has finished with it."


def test_a_listing_is_not_embedded_and_prose_is_however_it_is_punctuated():
    log = " ".join(f"0x{n:x}: mov r{n},[sp+{n}]" for n in range(60))
    first, *rest = passages.split(f"{PROSE}\n\n{log}")
    assert (first.startswith(PROSE), rest) == (True, [])
    commas = "locks, queues, (timers) and caches; " * 40
    assert passages.split(commas) == passages.cut(commas)


@pytest.mark.parametrize(
    ("passage", "read"),
    [
        (PROSE, "lock held across walk second reader to wait until first one finished with"),
        (
            "I don't think we’d want the parser's cache here, because it can’t be shared by those waiting for it.",
            "not think want parser cache because not shared by waiting for",
        ),
        (
            "We can send it on the CAN bus if you pass -s to the C++ tool, as I do in the US, and so do all of you.",
            "send on CAN bus if pass s to C++ tool as in US all",
        ),
        (
            "Tried flush_all() on ports 1, 2, 3, 4, 5 and 6: slow, slow, slow on arm64, arm64 (twice as slow as ever).",
            "Tried flush all on ports 1 2 3 4 slow slow on arm64 twice as as ever",
        ),
    ],
)
def test_the_model_reads_the_words_that_carry_meaning(passage, read):
    assert passages.condensed(passage) == read


@pytest.mark.parametrize(
    "passage", ["Isn't this the same as `flush()`?", "Блокировка слишком медленная. " * 4, "-- " * 40]
)
def test_a_short_remark_another_script_or_no_words_are_read_as_they_are(passage):
    assert passages.condensed(passage) == passage


def test_a_passage_keeps_the_key_that_released_files_have_its_vector_under():
    assert [passages.key(each) for each in passages.split(f"{PROSE} See https://example.org/1\n\n" * 7)] == [
        1236165736377706927,
        8824053232587186876,
    ]
