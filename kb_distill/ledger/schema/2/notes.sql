DROP INDEX notes_listing;
ALTER TABLE notes DROP refined;
ALTER TABLE notes DROP staging;
ALTER TABLE notes ADD theirs INTEGER NOT NULL DEFAULT 0;
ALTER TABLE notes ADD opening TEXT NOT NULL DEFAULT '';
ALTER TABLE notes ADD record_format INTEGER NOT NULL DEFAULT 1;
CREATE INDEX notes_listing ON notes (project, title, path, id, signature, stale, claims, archived, opening, theirs);

-- The last thing that happened to each claim's bullet. It holds no text, so the digest forgets what the claims forget.
CREATE TABLE changes (claim TEXT PRIMARY KEY, day TEXT NOT NULL, what TEXT NOT NULL, wording INTEGER, note TEXT);
CREATE INDEX changes_by_day ON changes (day);
DELETE FROM meta WHERE key = 'changes';
