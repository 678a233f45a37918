import pytest

from tests.made_up import column, comment, feed, pull, records

either_order = pytest.mark.parametrize("order", [1, -1])


def dump(name, number=7, updated=500, repository=5, comments=(), **fields):
    """A pull request as it was while its repository had this name."""
    ids = {"id": repository * 100 + number, "base": {"repo": {"id": repository}}} if repository else {}
    return pull(comments, number, updated, **ids, **fields).replace("example/wren", name)


def keys(base):
    return column(base, "SELECT key FROM discussions ORDER BY 1")


@either_order
@pytest.mark.parametrize("one_run", [True, False])
def test_all_discussions_follow_a_renamed_repository(base, order, one_run):
    said = [comment(1, "bokoro", "Why 64?")]
    dumps = [
        dump("old/wren", 7, 10, comments=said),
        dump("old/wren", 8, 10),
        dump("old/wren", 9, 10, repository=None),
        dump("new/tern", 7, 20, comments=said),
    ][::order]
    for texts in [dumps] if one_run else [[each] for each in dumps]:
        feed(base, *texts)
    assert keys(base) == ["new/tern#7", "new/tern#8", "new/tern#9"]
    assert column(base, "SELECT DISTINCT project FROM discussions") == ["new/tern"]
    assert [message.text for message in base.show("old/wren#7").messages[1:]] == ["Why 64?"]
    before = records(base.path)
    base.rebuild(embed=False)
    assert records(base.path) == before


@either_order
def test_another_letter_case_is_the_same_repository_even_without_ids(base, order):
    for name, updated in [("Example/Wren", 10), ("example/wren", 20)][::order]:
        feed(base, dump(name, updated=updated, repository=None))
    assert keys(base) == ["example/wren#7"]


@either_order
def test_a_name_that_passed_to_another_repository_joins_nothing(base, order):
    later = "2024-06-01T00:00:00Z"
    dumps = [dump("old/wren", 7, 10), dump("new/wren", 8, 20), dump("old/wren", 7, 30, 6, created_at=later)]
    for each in dumps[::order]:
        feed(base, each)
    assert keys(base) == ["new/wren#7", "new/wren#8", "old/wren#7"]


def test_corrections_and_tombstones_hold_under_the_new_name(base):
    feed(base, dump("old/wren", 7, 10), dump("old/wren", 8, 10))
    base.correct("decision", "old/wren#7", "rejected")
    base.forget(discussion="old/wren#8")
    report = feed(base, dump("new/wren", 7, 20), dump("new/wren", 8, 20))
    assert (report.added, report.removed) == (0, 0)
    assert column(base, "SELECT key || ' ' || decision FROM discussions") == ["new/wren#7 rejected"]
