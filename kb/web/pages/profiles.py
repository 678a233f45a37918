"""The home page, and the pages of a person and of a topic."""

from kb.profiles.overview import overview
from kb.profiles.person import person as person_profile
from kb.profiles.topic import topic as topic_profile
from kb.web.pages import Page, Redirect, Visit
from kb.web.pages.templates import render


def home(visit: Visit) -> Page:
    return Page("Review history", render("home", visit.urls, overview=overview(visit.db)), "home")


def person(visit: Visit) -> Page | Redirect:
    profile = person_profile(visit.db, visit.name)
    if profile.name != visit.name:
        return Redirect(visit.urls.person(profile.name))
    return Page(profile.name, render("person", visit.urls, person=profile))


def topic(visit: Visit) -> Page | Redirect:
    profile = topic_profile(visit.db, visit.name)
    if profile.name != visit.name:
        return Redirect(visit.urls.topic(profile.name))
    return Page(profile.name, render("topic", visit.urls, topic=profile))
