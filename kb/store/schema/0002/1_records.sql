-- Format 2: who stood where in the project, and which revision of a change each message was about.

ALTER TABLE discussions ADD COLUMN state_reason TEXT;
ALTER TABLE discussions ADD COLUMN change_id TEXT;
CREATE INDEX discussions_change_id ON discussions (change_id) WHERE change_id IS NOT NULL;

ALTER TABLE messages ADD COLUMN association TEXT;
-- `revision` is a `revisions.number`. `sha` is the commit that the platform says the message was on.
ALTER TABLE messages ADD COLUMN revision INTEGER;
ALTER TABLE messages ADD COLUMN sha TEXT;
ALTER TABLE messages ADD COLUMN hidden TEXT;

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

-- Subjects are looked up by their fingerprints.
DROP INDEX commits_subject;
