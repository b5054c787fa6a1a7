-- The lines of the shared log that hold, and whether a file has them yet.
CREATE TABLE facts (subject TEXT NOT NULL, part TEXT NOT NULL, line BLOB NOT NULL, sent INTEGER NOT NULL, UNIQUE (subject, part));
CREATE INDEX facts_unsent ON facts (subject, part) WHERE NOT sent;
CREATE INDEX facts_forgotten ON facts (subject) WHERE part = 'forgotten';
-- How far each machine's file has been read.
CREATE TABLE journals (name TEXT PRIMARY KEY, signature TEXT, size INTEGER NOT NULL, checksum INTEGER NOT NULL);
-- Facts whose earlier lines hold text that must go.
CREATE TABLE erasures (subject TEXT NOT NULL, part TEXT NOT NULL, PRIMARY KEY (subject, part)) WITHOUT ROWID;
-- Claims from another machine that have yet to be compared with ours.
CREATE TABLE arrivals (claim TEXT PRIMARY KEY) WITHOUT ROWID;
-- What REVIEW.md lately showed. The queue is private, so these are not facts.
CREATE TABLE queue_versions (rev TEXT NOT NULL UNIQUE, shown BLOB NOT NULL);

-- What has changed since the facts were last brought up to date. Triggers see every change, whatever code makes it.
CREATE TABLE unshared (subject TEXT NOT NULL);
CREATE INDEX unshared_in_order ON unshared (subject);
INSERT INTO unshared SELECT id FROM claims UNION SELECT id FROM notes UNION SELECT printf('m-%016x', key) FROM marks;

CREATE TRIGGER claim_added AFTER INSERT ON claims BEGIN INSERT INTO unshared VALUES (new.id); END;
CREATE TRIGGER claim_changed AFTER UPDATE ON claims WHEN new.recalls = old.recalls
    BEGIN INSERT INTO unshared VALUES (new.id); END;
CREATE TRIGGER claim_removed AFTER DELETE ON claims BEGIN INSERT INTO unshared VALUES (old.id); END;
CREATE TRIGGER conflict_added AFTER INSERT ON conflicts BEGIN INSERT INTO unshared VALUES (new.newer); END;
CREATE TRIGGER conflict_removed AFTER DELETE ON conflicts BEGIN INSERT INTO unshared VALUES (old.newer); END;
CREATE TRIGGER change_added AFTER INSERT ON changes BEGIN INSERT INTO unshared VALUES (new.claim); END;

CREATE TRIGGER statement_added AFTER INSERT ON statements WHEN new.claim NOT NULL
    BEGIN INSERT INTO unshared VALUES (printf('o-%016x', new.observation)); END;
CREATE TRIGGER statement_changed AFTER UPDATE ON statements
    BEGIN INSERT INTO unshared VALUES (printf('o-%016x', new.observation)); END;
CREATE TRIGGER statement_removed AFTER DELETE ON statements WHEN old.claim NOT NULL
    BEGIN INSERT INTO unshared VALUES (printf('o-%016x', old.observation)); END;

CREATE TRIGGER note_added AFTER INSERT ON notes WHEN new.id LIKE 'n-%' BEGIN INSERT INTO unshared VALUES (new.id); END;
CREATE TRIGGER note_changed AFTER UPDATE OF record ON notes BEGIN INSERT INTO unshared VALUES (new.id); END;
CREATE TRIGGER note_removed AFTER DELETE ON notes BEGIN INSERT INTO unshared VALUES (old.id); END;

CREATE TRIGGER mark_added AFTER INSERT ON marks BEGIN INSERT INTO unshared VALUES (printf('m-%016x', new.key)); END;
CREATE TRIGGER mark_removed AFTER DELETE ON marks BEGIN INSERT INTO unshared VALUES (printf('m-%016x', old.key)); END;
