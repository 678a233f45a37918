"""Full-text search in the tables that have no index of their own, through that of the row they belong to."""

# By table: what is searched, and the condition for the FTS5 query `:search`.
CONDITIONS = {
    "reviews": (
        "title",
        "discussion in (select key from discussions where id in (select rowid from discussions_fts(:search)))",
    ),
    "remarks": (
        "message",
        "message in (select ref from messages where id in (select rowid from messages_fts(:search)))",
    ),
}
