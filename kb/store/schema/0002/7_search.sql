-- Format 2 indexes `C++` and `operator==` as words, and leaves out spam. An upgrade indexes everything anew.
DELETE FROM search_documents;
DROP INDEX search_documents_discussion;
INSERT INTO search_quotes (search_quotes) VALUES ('delete-all');
INSERT INTO search_code (search_code) VALUES ('delete-all');
INSERT INTO search_headings (search_headings) VALUES ('delete-all');
DELETE FROM search_changes;
INSERT INTO search_changes (discussion) VALUES (NULL);

-- sqlite-utils and Datasette find a table's index by the words in the comments below. They cannot be options:
-- what is indexed is more than the column holds, and FTS5's `rebuild` from the column would corrupt the index.
DROP TABLE messages_fts;
CREATE VIRTUAL TABLE messages_fts USING fts5 (
    text, content = '', tokenize = 'porter unicode61 remove_diacritics 2' /* content="messages" */
);
DROP TABLE discussions_fts;
CREATE VIRTUAL TABLE discussions_fts USING fts5 (
    text, content = '', tokenize = 'porter unicode61 remove_diacritics 2' /* content="discussions" */
);

CREATE TRIGGER search_proposal_added AFTER INSERT ON proposals
BEGIN
    INSERT INTO search_changes (discussion) SELECT id FROM discussions WHERE key = new.discussion;
END;

CREATE TRIGGER search_proposal_changed AFTER UPDATE OF proposal ON proposals WHEN old.proposal IS NOT new.proposal
BEGIN
    INSERT INTO search_changes (discussion) SELECT id FROM discussions WHERE key = new.discussion;
END;

CREATE TRIGGER search_proposal_removed AFTER DELETE ON proposals WHEN old.proposal != old.discussion
BEGIN
    INSERT INTO search_changes (discussion) SELECT id FROM discussions WHERE key = old.discussion;
END;
