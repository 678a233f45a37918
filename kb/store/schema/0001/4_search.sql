-- The search index. None of these tables is public.

-- The full-text tables keep no copy of the text. Their rowid is `messages.id`.
CREATE VIRTUAL TABLE messages_fts USING fts5 (
    text, content = '', tokenize = 'porter unicode61 remove_diacritics 2'
);
CREATE VIRTUAL TABLE search_quotes USING fts5 (
    text, content = '', tokenize = 'porter unicode61 remove_diacritics 2'
);
CREATE VIRTUAL TABLE search_code USING fts5 (
    text, content = '', tokenize = 'porter unicode61 remove_diacritics 2'
);
CREATE VIRTUAL TABLE search_headings USING fts5 (
    text, content = '', tokenize = 'porter unicode61 remove_diacritics 2'
);
-- Titles by `discussions.id`, for Datasette's search box.
CREATE VIRTUAL TABLE discussions_fts USING fts5 (
    text, content = '', tokenize = 'porter unicode61 remove_diacritics 2'
);

-- A message that can be found. `head` is the first message under the same title or subject, and
-- alone carries that heading. `passages` holds 8-byte hashes, the heading's first.
CREATE TABLE search_documents (
    message INTEGER PRIMARY KEY,
    discussion INTEGER NOT NULL,
    head INTEGER NOT NULL,
    parent INTEGER NOT NULL,
    length INTEGER NOT NULL,
    checksum INTEGER NOT NULL,
    passages BLOB NOT NULL
);
CREATE INDEX search_documents_discussion ON search_documents (discussion);

-- `probe` is the model's vector for a fixed sentence, which tells apart two models of one name.
-- `floor` is its cosine between unrelated sentences. One model serves; another may be on its way.
CREATE TABLE search_models (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    name TEXT NOT NULL,
    probe BLOB NOT NULL,
    floor REAL NOT NULL,
    serving INTEGER NOT NULL
);

-- One signed byte a dimension; only the direction counts.
CREATE TABLE search_vectors (
    id INTEGER PRIMARY KEY,
    model INTEGER NOT NULL REFERENCES search_models (id),
    passage INTEGER NOT NULL,
    vector BLOB NOT NULL,
    UNIQUE (model, passage)
);

-- The latest changes, by `discussions.id` (NULL: new vectors). A cache catches up from the last
-- entry that it saw, and knows by `nonce` that the entry is of this file's history.
CREATE TABLE search_changes (
    id INTEGER PRIMARY KEY,
    discussion INTEGER,
    nonce INTEGER NOT NULL DEFAULT (random())
);
INSERT INTO search_changes (discussion) VALUES (NULL);

-- What is filtered on may change after a discussion was indexed.
CREATE TRIGGER search_discussion_changed
AFTER UPDATE OF project, author, decision, created_at ON discussions
WHEN (old.project, old.author, old.decision, old.created_at)
    IS NOT (new.project, new.author, new.decision, new.created_at)
BEGIN
    INSERT INTO search_changes (discussion) VALUES (new.id);
END;

CREATE TRIGGER search_message_changed AFTER UPDATE OF author, role, created_at ON messages
WHEN (old.author, old.role, old.created_at) IS NOT (new.author, new.role, new.created_at)
BEGIN
    INSERT INTO search_changes (discussion) SELECT id FROM discussions WHERE key = new.discussion;
END;

CREATE TRIGGER search_thread_changed AFTER UPDATE OF outcome ON threads
WHEN old.outcome IS NOT new.outcome
BEGIN
    INSERT INTO search_changes (discussion) SELECT id FROM discussions WHERE key = new.discussion;
END;

CREATE TRIGGER search_topic_added AFTER INSERT ON discussion_topics
BEGIN
    INSERT INTO search_changes (discussion) SELECT id FROM discussions WHERE key = new.discussion;
END;

CREATE TRIGGER search_topic_changed AFTER UPDATE ON discussion_topics
BEGIN
    INSERT INTO search_changes (discussion)
    SELECT id FROM discussions WHERE key IN (old.discussion, new.discussion);
END;

CREATE TRIGGER search_topic_removed AFTER DELETE ON discussion_topics
BEGIN
    INSERT INTO search_changes (discussion) SELECT id FROM discussions WHERE key = old.discussion;
END;
