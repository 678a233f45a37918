"""Who may see our pages: those to whom Datasette would show every table that they are made from."""

from typing import Any

from datasette.app import Datasette

from kb.web import legacy

_SHOWN_TABLES = (
    "aliases", "commits", "decisions", "discussion_files", "discussion_topics", "discussions", "follow_ups",
    "landed_patches", "links", "messages", "people", "proposals", "remarks", "reviews", "revisions", "threads", "votes",
)  # fmt: skip


async def require(datasette: Datasette, actor: Any, database: str) -> None:
    """Raise Datasette's Forbidden unless the actor may see our pages."""
    if legacy.IN_USE:
        await datasette.ensure_permissions(actor, [("view-database", database), "view-instance"])
        for table in _SHOWN_TABLES:
            await datasette.ensure_permissions(actor, [("view-table", (database, table))])
        return
    from datasette.resources import DatabaseResource, TableResource

    await datasette.ensure_permission(action="view-database", resource=DatabaseResource(database), actor=actor)
    for table in _SHOWN_TABLES:
        resource = TableResource(database, table)
        await datasette.ensure_permission(action="view-table", resource=resource, actor=actor)
