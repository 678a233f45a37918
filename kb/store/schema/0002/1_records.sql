-- Format 2: who stood where in the project, and which revision of a change each message was about.

ALTER TABLE discussions ADD COLUMN state_reason TEXT;
ALTER TABLE discussions ADD COLUMN change_id TEXT;
CREATE INDEX discussions_change_id ON discussions (change_id) WHERE change_id IS NOT NULL;

ALTER TABLE messages ADD COLUMN association TEXT;
-- `revision` is a `revisions.number`. `sha` is the commit that the platform says the message was on.
ALTER TABLE messages ADD COLUMN revision INTEGER;
ALTER TABLE messages ADD COLUMN sha TEXT;
ALTER TABLE messages ADD COLUMN hidden TEXT;

ALTER TABLE threads ADD COLUMN outdated INTEGER;
ALTER TABLE threads ADD COLUMN side TEXT;

CREATE TABLE revisions (
    discussion TEXT NOT NULL REFERENCES discussions (key),
    number INTEGER NOT NULL,
    sha TEXT,
    created_at TEXT,
    forced INTEGER NOT NULL,
    PRIMARY KEY (discussion, number)
) WITHOUT ROWID;

-- The voter, the time and the revision are the message's.
CREATE TABLE votes (
    discussion TEXT NOT NULL REFERENCES discussions (key),
    message TEXT NOT NULL REFERENCES messages (ref),
    label TEXT NOT NULL,
    value INTEGER NOT NULL,
    PRIMARY KEY (discussion, message, label)
) WITHOUT ROWID;

-- The ties that a platform recorded. Not public: `links` has them, resolved, beside those read from prose.
CREATE TABLE platform_links (
    discussion TEXT NOT NULL REFERENCES discussions (key),
    kind TEXT NOT NULL,
    target TEXT NOT NULL,
    PRIMARY KEY (discussion, kind, target)
) WITHOUT ROWID;

-- Most messages are one remark, whose ref and text are theirs. Those are NULL here, and not stored twice.
CREATE TABLE remark_rows (
    ref TEXT AS (coalesce(own_ref, message)) UNIQUE,
    own_ref TEXT,
    message TEXT NOT NULL REFERENCES messages (ref),
    position INTEGER NOT NULL,
    thread TEXT REFERENCES threads (ref),
    quote TEXT,
    text TEXT
);
INSERT INTO remark_rows (own_ref, message, position, thread, quote, text)
SELECT nullif(r.ref, r.message), r.message, r.position, r.thread, r.quote, nullif(r.text, m.text)
FROM remarks r JOIN messages m ON m.ref = r.message;
DROP TABLE remarks;
CREATE INDEX remark_rows_message ON remark_rows (message, position);
CREATE INDEX remark_rows_thread ON remark_rows (thread) WHERE thread IS NOT NULL;

-- Of one table only, so that SQLite flattens it into any query and uses those indexes.
CREATE VIEW remarks AS
SELECT ref, message, position, thread, quote,
       coalesce(text, (SELECT m.text FROM messages m WHERE m.ref = r.message)) AS text
FROM remark_rows r;
