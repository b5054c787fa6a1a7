-- The fingerprints of values that were redacted or forgotten. A short password can be guessed from its hash,
-- so unlike the marks these are never copied into the notes folder.
CREATE TABLE withheld (digest INTEGER PRIMARY KEY, length INTEGER NOT NULL, anchor INTEGER NOT NULL, offset INTEGER NOT NULL);
