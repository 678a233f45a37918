-- Each thread with who raised it, and in which discussion: the lists behind the figures of a person's page.
CREATE VIEW points AS
SELECT t.discussion, d.project, d.title, m.author AS raised_by, m.created_at AS raised_at, t.point, t.point_text,
       t.outcome, t.path, t.line, t.ref AS thread, coalesce(m.url, d.url) AS url, d.topic, d.topics, d.inferred_topics
FROM threads t JOIN messages m ON m.ref = t.message JOIN discussions d ON d.key = t.discussion;

-- A topic is looked up in `discussion_topics`, which has all of a discussion's.
DROP INDEX reviews_topic;
-- The first page of `reviews`, without sorting the table.
CREATE INDEX reviews_created_at ON reviews (created_at);
