import pytest

from ingest.records import Person
from kb import NotFound
from kb.merge.identities import resolve
from tests.made_up import column, comment, feed, mail, pull, rows
from tests.store.test_snapshots import relayed


def names(*people, mailmap=(), same=()):
    """The name that each gets, which must not depend on their order."""
    found = [
        [resolved[number].name for number in range(len(people))]
        for order in (1, -1)
        for resolved in [resolve(dict(list(enumerate(people))[::order]), list(mailmap), list(same))]
    ]
    assert found[0] == found[1]
    return found[0]


def test_an_address_or_a_full_name_joins_sightings_under_the_login():
    assert (
        names(
            Person(name="Zoë Lind", address="zoe@example.org"),
            Person(name="zl", address="zoe@example.org"),
            Person(name="Zoe Lind", address="zoe@example.net"),
            Person(name="Zoe LIND", login="zlind"),
        )
        == ["zlind"] * 4
    )


def test_a_first_name_joins_nobody():
    first, second = Person(name="Sam", address="a@example.org"), Person(name="Sam", address="b@example.org")
    assert names(first, second, Person(login="sam")) == ["Sam (2)", "Sam (3)", "sam"]


def test_namesakes_with_different_logins_stay_apart_and_so_does_a_third_without_one():
    people = [Person(name="Wei Tan", login=login) for login in ("wtan", "tanw", None)]
    assert names(*people) == ["wtan", "tanw", "Wei Tan"]


def test_an_address_that_many_write_from_joins_nobody():
    people = [Person(name=name, address="desk@example.org") for name in ("Ada Quill", "Ben Okoro", "Cy Marsh")]
    assert names(*people) == ["Ada Quill", "Ben Okoro", "Cy Marsh"]


def test_a_private_github_address_gives_the_login():
    assert names(Person(name="Ada Quill", address="12+aquill@users.noreply.github.com")) == ["aquill"]


@pytest.mark.parametrize("mailmap_first", [True, False])
def test_a_mailmap_is_honoured_whenever_it_arrives(base, tmp_path, mailmap_first):
    mailmap = tmp_path / ".mailmap"
    mailmap.write_text("Ada Quill <ada@example.org> <aq@example.net>\n")
    if mailmap_first:
        base.ingest(mailmap, embed=False)
    feed(base, mail("a") + mail("b", sender="aq <aq@example.net>", minute=1, refs=["a"]))
    base.ingest(mailmap, embed=False)
    assert rows(base, "SELECT DISTINCT author, role FROM messages") == [("Ada Quill", "author")]


def test_a_login_learnt_later_renames_the_person_everywhere(base):
    feed(base, mail("a") + mail("b", "Re: Ring sizes", sender="Ben Okoro <ben@example.org>", minute=1, refs=["a"]))
    feed(base, relayed("m", "bokoro", "Fine.", 5))
    assert column(base, "SELECT DISTINCT reviewer FROM reviews") == ["bokoro"]
    assert rows(base, "SELECT alias, target FROM aliases WHERE kind = 'person'") == [("Ben Okoro", "bokoro")]
    assert len(base.search(reviewer="Ben Okoro")) == 2
    assert base.status(check=True).problems == []


def test_an_account_that_only_posts_templates_is_a_bot_and_a_terse_person_is_not(base):
    report = "Automatic checks have been started, and their results will be added here for change {}. See the log."

    def comments(n):
        return [comment(2 * n, "watcher", report.format(n), number=n), comment(2 * n + 1, "cy", "LGTM", number=n)]

    feed(base, *(pull(comments(n), number=n) for n in range(1, 13)))
    assert column(base, "SELECT name FROM people WHERE is_bot") == ["watcher"]
    assert column(base, "SELECT DISTINCT role FROM messages WHERE author = 'watcher'") == ["bot"]
    assert column(base, "SELECT DISTINCT reviewer FROM reviews") == ["cy"]


def test_an_unknown_name_gets_a_suggestion(base):
    feed(base, pull([comment(1, "bokoro", "Why?")]))
    with pytest.raises(NotFound, match="did you mean bokoro"):
        base.forget(person="bokor")
