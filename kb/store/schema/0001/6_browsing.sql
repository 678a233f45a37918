-- Indexes that only the web site needs. Each slows ingest, and is here because a page was too slow without it.

-- A person's page: the points that they raised, without reading the hunks.
CREATE INDEX threads_message ON threads (message, outcome, path);

-- The reviews with one decision, newest first, without sorting most of the table.
CREATE INDEX reviews_newest ON reviews (decision, created_at);
