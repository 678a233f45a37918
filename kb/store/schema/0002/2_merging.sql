-- Where an archive shows a mail: a pattern for `ingest.mail.links.from_pattern`.
ALTER TABLE inputs ADD COLUMN link_pattern TEXT;
