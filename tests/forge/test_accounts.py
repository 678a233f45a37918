import pytest

from ingest.forges.accounts import github_person
from ingest.records import Person


@pytest.mark.parametrize("login", ["tidy[bot]", "HeronBot", "heron-bot", "heron_bot2", "heron-ci", "llvmbot", "bors"])
def test_bots_by_name(login):
    assert github_person(login).is_bot


@pytest.mark.parametrize("login", ["robot-gardener", "jtalbot", "Chabot", "botond", "abbott", "ricci", "borsuk"])
def test_people_whose_names_sound_like_bots(login):
    assert not github_person(login).is_bot


def test_an_app_has_one_login_in_every_api():
    seen = {
        github_person("github-actions[bot]", is_app=True),
        github_person("github-actions", is_app=True),
        github_person("github-actions"),
        github_person("app/github-actions"),
    }
    assert seen == {Person(login="github-actions[bot]", is_bot=True)}


def test_a_deleted_account_is_nobody():
    assert github_person("ghost") is None
