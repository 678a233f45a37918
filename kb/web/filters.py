"""The filters of a table's page that are not a comparison with one of its columns."""

from typing import Any

from datasette.filters import FilterArguments
from datasette.utils import escape_fts

from kb.web import metadata

# By table: what the search box looks in, and the condition. These tables have no full-text index of their own.
_FULL_TEXT = {
    "reviews": (
        "title",
        "discussion in (select key from discussions where id in (select rowid from discussions_fts(:search)))",
    ),
    "remarks": (
        "message",
        "message in (select ref from messages where id in (select rowid from messages_fts(:search)))",
    ),
}
_CHANGES_FILE = "key in (select discussion from discussion_files where path = :changed_path)"
HAS_TOPIC = "topics__arraycontains"
_ANY_TOPIC = {"topic": HAS_TOPIC, "topic__exact": HAS_TOPIC, "topic__not": "topics__arraynotcontains"}


def conditions(table: str, arguments: Any) -> FilterArguments:
    """Return the SQL for `_search`, for a topic, and for the `_path` of `discussions`."""
    found = FilterArguments([])
    if table in _FULL_TEXT:
        searched, condition = _FULL_TEXT[table]
        found.extra_context["supports_search"] = True
        if words := arguments.get("_search", "").strip():
            found.where_clauses.append(condition)
            found.params["search"] = escape_fts(words)
            found.human_descriptions.append(f'{searched} matches "{words}"')
    if table == "discussions" and (path := arguments.get("_path")):
        found.where_clauses.append(_CHANGES_FILE)
        found.params["changed_path"] = path
        found.human_descriptions.append(f'it changes "{path}"')
    for number, topic in enumerate(arguments.getlist(HAS_TOPIC) if metadata.has_topics(table) else ()):
        # Datasette's own condition says the same, but reads the JSON of every row. This one has an index.
        key = "key" if table == "discussions" else "discussion"
        found.where_clauses.append(f"{key} in (select discussion from discussion_topics where topic = :topic{number})")
        found.params[f"topic{number}"] = topic
    return found


def rewritten(table: str, arguments: list[tuple[str, str]]) -> list[tuple[str, str]]:
    """Return the arguments of a table's page, with a topic matching any of a discussion's topics."""
    if metadata.has_topics(table):
        arguments = [
            ("_facet_topic" if (name, value) == ("_facet", "topic") else _ANY_TOPIC.get(name, name), value)
            for name, value in arguments
        ]
    # To suggest facets Datasette spends up to 50 ms on every column, a second in all on a large table.
    return arguments if ("_nosuggest", "1") in arguments else [*arguments, ("_nosuggest", "1")]
