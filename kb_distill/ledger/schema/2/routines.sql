-- The person's entries in which routines have not yet been looked for.
CREATE TABLE unheard (entry INTEGER PRIMARY KEY);
-- Their sentences that ask for something. `routine` is the claim that a sentence has joined.
CREATE TABLE requests (
    id INTEGER PRIMARY KEY, entry INTEGER NOT NULL, text TEXT NOT NULL, words TEXT NOT NULL, routine TEXT
);
CREATE INDEX requests_by_entry ON requests (entry);
-- `text` is the most typical request, which stays the same when the claim is reworded.
CREATE TABLE routines (claim TEXT PRIMARY KEY, text TEXT NOT NULL, judged INTEGER NOT NULL) WITHOUT ROWID;

-- Triggers keep these in step, so that whatever deletes an entry or a claim leaves none of its words here.
CREATE TRIGGER entry_added AFTER INSERT ON entries WHEN new.speaker = 'person' AND NOT new.saved BEGIN
    INSERT OR IGNORE INTO unheard VALUES (new.id);
END;
CREATE TRIGGER entry_changed AFTER UPDATE OF text ON entries WHEN new.speaker = 'person' AND NOT new.saved BEGIN
    DELETE FROM requests WHERE entry = old.id;
    INSERT OR IGNORE INTO unheard VALUES (new.id);
END;
CREATE TRIGGER entry_deleted AFTER DELETE ON entries BEGIN
    DELETE FROM unheard WHERE entry = old.id;
    DELETE FROM requests WHERE entry = old.id;
END;
CREATE TRIGGER routine_deleted AFTER DELETE ON claims BEGIN
    DELETE FROM routines WHERE claim = old.id;
END;
