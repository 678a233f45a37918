"""Cells of Datasette's tables and query results: labelled links in place of keys, by the column's name."""

import json
import re
from typing import Any

from markupsafe import Markup

from kb.web.render.text import LINK_RELATION, web_url
from kb.web.urls import Urls

_PEOPLE = {"author", "closed_by", "decided_by", "promised_by", "reviewer"}
_DISCUSSIONS = {"discussion", "key", "source", "target"}
_MESSAGES = {"evidence_ref", "message", "parent", "ref"}
_VERDICTS = {"decision", "outcome", "stance"}


def cell(urls: Urls, row: Any, column: str, cell_value: object) -> Markup | None:
    """None leaves the cell to Datasette."""
    value, label = _value_and_label(cell_value)
    if not isinstance(value, str) or not value:
        return None
    columns = row.keys()
    if column in _PEOPLE:
        return _link(urls.person(value), value)
    if column in _DISCUSSIONS and ("kind" not in columns or row["kind"] != "person"):
        return _link(urls.discussion(value), _short(value, row) if "title" in columns else label or value)
    if column == "title" and (key := next((name for name in ("discussion", "key") if name in columns), None)):
        return _link(urls.discussion(str(_value_and_label(row[key])[0])), value)
    if column in _MESSAGES:
        return _link(urls.discussion(value), f"message by {label}" if label else "message")
    if column == "thread":
        return _link(urls.discussion(value), f"thread on {label.rpartition('/')[2]}" if label else "thread")
    if column in ("topic", "topics"):
        return _topics(urls, value) if column == "topics" else _link(urls.topic(value), value, "chip")
    if column in _VERDICTS and re.fullmatch("[a-z_]+", value):
        # As stored, which is what a filter on the column needs.
        return Markup('<span class="badge {0}">{0}</span>').format(value)
    if column == "url" and web_url(value):
        return Markup('<a href="{}" rel="{}">original ↗</a>').format(value, LINK_RELATION)
    return None


def _value_and_label(cell_value: object) -> tuple[object, str | None]:
    """Datasette hands over a foreign key together with the label of the row that it leads to."""
    if not isinstance(cell_value, dict):
        return cell_value, None
    value, label = cell_value["value"], cell_value["label"]
    return value, None if label in (None, value) else str(label)


def _short(key: str, row: Any) -> str:
    """Without the project, where that has a column of its own."""
    project = str(dict(row).get("project"))
    return key.removeprefix(project) if key.startswith(f"{project}#") else key


def _link(url: str, label: str, style: str = "") -> Markup:
    return Markup('<a class="{}" href="{}">{}</a>').format(style, url, label)


def _topics(urls: Urls, value: str) -> Markup | None:
    try:
        topics = json.loads(value)
    except ValueError:
        return None
    if not isinstance(topics, list):
        return None
    return Markup(" ").join(_link(urls.topic(str(topic)), str(topic), "chip") for topic in topics) or Markup(" ")
