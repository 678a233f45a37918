-- `threads` and `remarks` become views. As tables they held each URL-long ref five times more, and most text twice.

-- The new name is also what other tables' foreign keys now point at.
ALTER TABLE threads RENAME TO thread_rows;
CREATE TABLE former_threads AS SELECT rowid AS id, * FROM thread_rows;
DROP TABLE thread_rows;

-- A comment's hunk is the diff down to its line, so the hunks of one file are mostly beginnings of the longest.
CREATE TABLE hunks (
    id INTEGER PRIMARY KEY,
    utf8 BLOB NOT NULL
);
INSERT INTO hunks (id, utf8) SELECT id, CAST(hunk AS BLOB) FROM former_threads WHERE hunk NOT NULL;

-- A thread's hunk is the first `hunk_bytes` of `hunk_id`. `point` is 'request', 'nit', 'question' or 'remark'.
-- The sentence that raises it is `point_bytes` of its message's text from `point_start`, else `own_point_text`.
-- `waits_on` is 'author' or 'reviewer', while the thread is open.
CREATE TABLE thread_rows (
    id INTEGER PRIMARY KEY,
    ref TEXT UNIQUE,
    discussion TEXT REFERENCES discussions (key),
    own_message TEXT,
    message TEXT AS (coalesce(own_message, ref)) REFERENCES messages (ref),
    path TEXT,
    line INTEGER,
    function TEXT,
    outcome TEXT DEFAULT 'open',
    resolved INTEGER,
    hunk_id INTEGER REFERENCES hunks (id),
    hunk_bytes INTEGER,
    outdated INTEGER,
    side TEXT,
    point TEXT,
    point_start INTEGER,
    point_bytes INTEGER,
    own_point_text TEXT,
    waits_on TEXT
);
-- Row 0 is the thread of a remark that is in none. It spares `remarks` an outer join, past which
-- `thread IN (...)` would use no index.
INSERT INTO thread_rows (id, outcome) VALUES (0, NULL);
INSERT INTO thread_rows (id, ref, discussion, own_message, path, line, function, outcome, resolved, hunk_id, hunk_bytes)
SELECT id, ref, discussion, nullif(message, ref), path, line, function, outcome, resolved,
       iif(hunk IS NULL, NULL, id), length(CAST(hunk AS BLOB))
FROM former_threads;
DROP TABLE former_threads;
CREATE INDEX thread_rows_discussion ON thread_rows (discussion);
CREATE INDEX thread_rows_message ON thread_rows (message);
CREATE INDEX thread_rows_path ON thread_rows (path);
CREATE INDEX thread_rows_function ON thread_rows (function);
CREATE INDEX thread_rows_outcome ON thread_rows (outcome);

CREATE TRIGGER search_thread_changed AFTER UPDATE OF outcome ON thread_rows
WHEN old.outcome IS NOT new.outcome
BEGIN
    INSERT INTO search_changes (discussion) SELECT id FROM discussions WHERE key = new.discussion;
END;

-- Of one table only, so that SQLite flattens it into any query.
CREATE VIEW threads AS
SELECT ref, discussion, message, path, line, function, outcome, resolved,
       (SELECT CAST(substr(utf8, 1, hunk_bytes) AS TEXT) FROM hunks WHERE id = hunk_id) AS hunk,
       outdated, side, point,
       iif(point_start, (SELECT CAST(substr(CAST(m.text AS BLOB), point_start, point_bytes) AS TEXT)
                         FROM messages m WHERE m.ref = message), own_point_text) AS point_text,
       waits_on
FROM thread_rows WHERE id != 0;

-- `message` and `thread` are ids. A remark's text is `text_bytes` of its message's, from `text_start`. Those and
-- `own_ref` are NULL where the remark is all of its message, as most are.
CREATE TABLE remark_rows (
    message INTEGER NOT NULL REFERENCES messages (id),
    position INTEGER NOT NULL,
    thread INTEGER NOT NULL REFERENCES thread_rows (id),
    own_ref TEXT,
    quote TEXT,
    text_start INTEGER,
    text_bytes INTEGER,
    PRIMARY KEY (message, position)
) WITHOUT ROWID;
CREATE INDEX remark_rows_thread ON remark_rows (thread);

-- The index of `remarks.ref`. A real one would need each ref in `remark_rows` too.
CREATE TABLE remark_refs (
    ref TEXT PRIMARY KEY,
    message INTEGER NOT NULL,
    position INTEGER NOT NULL
) WITHOUT ROWID;

INSERT INTO remark_rows (message, position, thread, own_ref, quote, text_start, text_bytes)
SELECT m.id, r.position, coalesce((SELECT id FROM thread_rows WHERE ref = r.thread), 0),
       nullif(r.ref, m.ref), r.quote,
       iif(r.text = m.text, NULL, instr(CAST(m.text AS BLOB), CAST(r.text AS BLOB))),
       iif(r.text = m.text, NULL, length(CAST(r.text AS BLOB)))
FROM remarks r JOIN messages m ON m.ref = r.message;
INSERT INTO remark_refs (ref, message, position)
SELECT r.ref, m.id, r.position FROM remarks r JOIN messages m ON m.ref = r.message;
DROP TABLE remarks;

-- Each join can be followed in both directions, so that `ref`, `message` and `thread` are all found by index.
CREATE VIEW remarks AS
SELECT x.ref, m.ref AS message, r.position, t.ref AS thread, r.quote,
       iif(text_start, CAST(substr(CAST(m.text AS BLOB), text_start, text_bytes) AS TEXT), m.text) AS text
FROM remark_rows r
JOIN messages m ON m.id = r.message
JOIN thread_rows t ON t.id = r.thread
JOIN remark_refs x ON x.ref = coalesce(r.own_ref, m.ref) AND x.message = r.message AND x.position = r.position;
