"""The bodies of our pages. Unlike Datasette's templates, these render outside the event loop."""

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from kb.text.plurals import counted, plural
from kb.web.frame import TEMPLATES
from kb.web.render import code, excerpt, markdown, text
from kb.web.render.labels import badge, words
from kb.web.urls import Urls, anchor, original

_ENVIRONMENT = Environment(
    loader=FileSystemLoader(TEMPLATES / "reviewkb"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
_ENVIRONMENT.filters.update(
    anchor=anchor,
    badge=badge,
    counted=counted,
    diff=code.diff,
    excerpt=excerpt.render,
    linked=text.linked,
    markdown=markdown.render,
    original=original,
    plural=plural,
    split_tail=code.split_tail,
    thousands="{:,}".format,
    ticked=text.ticked,
    web_url=text.web_url,
    words=words,
)


def render(template: str, urls: Urls, **context: object) -> str:
    return _ENVIRONMENT.get_template(f"{template}.html").render(urls=urls, **context)
