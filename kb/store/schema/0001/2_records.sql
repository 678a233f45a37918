-- What the inputs say. Keys are text so that Datasette's links and joins read well; `id` is a
-- compact handle for indexes, and differs from file to file.

CREATE TABLE people (
    name TEXT PRIMARY KEY,
    display_name TEXT,
    login TEXT,
    is_bot INTEGER NOT NULL
);

-- One sighting of a person; '' stands for unknown, since NULLs are never equal.
CREATE TABLE identities (
    id INTEGER PRIMARY KEY,
    login TEXT NOT NULL,
    name TEXT NOT NULL,
    address TEXT NOT NULL,
    is_bot INTEGER NOT NULL,
    person TEXT REFERENCES people (name),
    UNIQUE (login, name, address, is_bot)
);

CREATE TABLE discussions (
    key TEXT PRIMARY KEY,
    project TEXT,
    kind TEXT NOT NULL,
    number INTEGER,
    title TEXT,
    url TEXT,
    author TEXT REFERENCES people (name),
    draft INTEGER NOT NULL,
    created_at TEXT,
    updated_at TEXT,
    decision TEXT NOT NULL DEFAULT 'undecided',
    topic TEXT,
    state TEXT,
    closed_at TEXT,
    closed_by TEXT REFERENCES people (name),
    base_branch TEXT,
    merge_commit TEXT,
    version INTEGER,
    labels TEXT NOT NULL,
    id INTEGER NOT NULL UNIQUE,
    cluster INTEGER NOT NULL,
    digest BLOB NOT NULL,
    author_identity INTEGER REFERENCES identities (id),
    closer_identity INTEGER REFERENCES identities (id)
);
CREATE INDEX discussions_cluster ON discussions (cluster);
CREATE INDEX discussions_project ON discussions (project, number);
CREATE INDEX discussions_author ON discussions (author);
CREATE INDEX discussions_decision ON discussions (decision);
CREATE INDEX discussions_topic ON discussions (topic);
CREATE INDEX discussions_created_at ON discussions (created_at);
CREATE INDEX discussions_merge_commit ON discussions (merge_commit);

CREATE TABLE messages (
    ref TEXT PRIMARY KEY,
    discussion TEXT NOT NULL REFERENCES discussions (key),
    position INTEGER NOT NULL,
    parent TEXT REFERENCES messages (ref),
    author TEXT REFERENCES people (name),
    role TEXT NOT NULL,
    kind TEXT NOT NULL,
    created_at TEXT,
    stance TEXT NOT NULL DEFAULT 'none',
    action TEXT,
    url TEXT,
    subject TEXT,
    id INTEGER NOT NULL UNIQUE,
    identity INTEGER REFERENCES identities (id),
    markdown INTEGER NOT NULL,
    text TEXT NOT NULL,
    -- NULL where it equals `text`.
    body TEXT
);
CREATE INDEX messages_discussion ON messages (discussion, position);
CREATE INDEX messages_author ON messages (author, created_at);
CREATE INDEX messages_identity ON messages (identity);
CREATE INDEX messages_parent ON messages (parent) WHERE parent IS NOT NULL;

CREATE TABLE threads (
    ref TEXT PRIMARY KEY,
    discussion TEXT NOT NULL REFERENCES discussions (key),
    message TEXT NOT NULL REFERENCES messages (ref),
    path TEXT,
    line INTEGER,
    function TEXT,
    outcome TEXT NOT NULL DEFAULT 'open',
    resolved INTEGER,
    hunk TEXT
);
CREATE INDEX threads_discussion ON threads (discussion);
CREATE INDEX threads_path ON threads (path);
CREATE INDEX threads_function ON threads (function);
CREATE INDEX threads_outcome ON threads (outcome);

CREATE TABLE remarks (
    ref TEXT PRIMARY KEY,
    message TEXT NOT NULL REFERENCES messages (ref),
    position INTEGER NOT NULL,
    thread TEXT REFERENCES threads (ref),
    quote TEXT,
    text TEXT NOT NULL
);
CREATE INDEX remarks_message ON remarks (message, position);
CREATE INDEX remarks_thread ON remarks (thread) WHERE thread IS NOT NULL;

-- `basis` is 'changed', or 'commented' where only an inline comment shows that the file was touched.
CREATE TABLE discussion_files (
    discussion TEXT NOT NULL REFERENCES discussions (key),
    path TEXT NOT NULL,
    basis TEXT NOT NULL,
    PRIMARY KEY (discussion, path)
);
CREATE INDEX discussion_files_path ON discussion_files (path);

CREATE TABLE commits (
    discussion TEXT NOT NULL REFERENCES discussions (key),
    position INTEGER NOT NULL,
    message TEXT REFERENCES messages (ref),
    sha TEXT,
    subject TEXT,
    patch_id TEXT,
    text TEXT,
    diff TEXT,
    PRIMARY KEY (discussion, position)
);
CREATE INDEX commits_sha ON commits (sha) WHERE sha IS NOT NULL;
CREATE INDEX commits_subject ON commits (subject);
CREATE INDEX commits_patch_id ON commits (patch_id) WHERE patch_id IS NOT NULL;

-- `kind` is 'discussion', 'message' or 'person'.
CREATE TABLE aliases (
    alias TEXT NOT NULL,
    target TEXT NOT NULL,
    kind TEXT NOT NULL,
    PRIMARY KEY (alias, kind)
);
CREATE INDEX aliases_target ON aliases (target);

-- `kind` is 'decision', 'outcome', 'topic', 'same_topic' or 'same_person'.
CREATE TABLE corrections (
    kind TEXT NOT NULL,
    subject TEXT NOT NULL,
    value TEXT NOT NULL,
    reason TEXT,
    created_at TEXT NOT NULL,
    PRIMARY KEY (kind, subject)
);
