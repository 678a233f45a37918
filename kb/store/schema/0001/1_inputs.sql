-- What was read, kept so that it can be parsed again. None of these tables is public.

CREATE TABLE settings (
    name TEXT PRIMARY KEY,
    value
) WITHOUT ROWID;

CREATE TABLE sources (
    name TEXT PRIMARY KEY,
    options TEXT NOT NULL,
    cursor TEXT,
    synced_at TEXT
);

CREATE TABLE failures (
    source TEXT NOT NULL REFERENCES sources (name),
    location TEXT NOT NULL,
    cause TEXT NOT NULL,
    PRIMARY KEY (source, location)
) WITHOUT ROWID;

-- A cluster is a set of inputs that may speak of the same discussions, and is assembled as a whole.
CREATE TABLE inputs (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    digest BLOB NOT NULL UNIQUE,
    format TEXT NOT NULL,
    project TEXT,
    seen_at TEXT,
    cluster INTEGER,
    wanted INTEGER NOT NULL,
    messages INTEGER NOT NULL
);
CREATE INDEX inputs_cluster ON inputs (cluster);
CREATE INDEX inputs_held ON inputs (cluster) WHERE NOT wanted;

-- Apart from `inputs`, so that moving an input to another cluster does not rewrite its bytes.
CREATE TABLE input_data (
    input INTEGER PRIMARY KEY REFERENCES inputs (id),
    zstd BLOB NOT NULL
);

CREATE TABLE origins (
    input INTEGER NOT NULL REFERENCES inputs (id),
    source TEXT NOT NULL REFERENCES sources (name),
    location TEXT NOT NULL,
    PRIMARY KEY (input, source)
) WITHOUT ROWID;

-- The hash of a key or Message-ID that an input names. Inputs that share one share a cluster.
CREATE TABLE anchors (
    anchor INTEGER PRIMARY KEY,
    cluster INTEGER NOT NULL
);
CREATE INDEX anchors_cluster ON anchors (cluster);

-- What was forgotten, by hash, so that the table does not tell what it was.
CREATE TABLE tombstones (
    digest BLOB PRIMARY KEY
) WITHOUT ROWID;

-- Discussions whose derived rows are out of date.
CREATE TABLE stale (
    discussion TEXT PRIMARY KEY
) WITHOUT ROWID;
