"""The home page, and the pages of a person and of a topic."""

from kb.web.pages import Page, Redirect, Visit
from kb.web.pages.templates import render


def home(visit: Visit) -> Page:
    return Page("Review history", render("home", visit.urls, overview=visit.base.overview()), "home")


def person(visit: Visit) -> Page | Redirect:
    profile = visit.base.person(visit.name)
    if profile.name != visit.name:
        return Redirect(visit.urls.person(profile.name))
    return Page(profile.name, render("person", visit.urls, person=profile))


def topic(visit: Visit) -> Page | Redirect:
    profile = visit.base.topic(visit.name)
    if profile.name != visit.name:
        return Redirect(visit.urls.topic(profile.name))
    return Page(profile.name, render("topic", visit.urls, topic=profile))
