DROP INDEX notes_listing;
ALTER TABLE notes DROP refined;
CREATE INDEX notes_listing ON notes (project, title, path, id, signature, stale, staging, claims, archived);
