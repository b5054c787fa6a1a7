-- The full-text index of `recall --logs`. A search fills it, so a run pays nothing. It holds no text of its own.
CREATE VIRTUAL TABLE prose_index USING fts5(text, content = '', tokenize = 'porter unicode61');
CREATE TABLE prose (id INTEGER PRIMARY KEY, observation INTEGER NOT NULL, project TEXT, ts REAL);
CREATE TABLE prose_batches (batch INTEGER PRIMARY KEY);

-- Whatever changes or expires stored text empties the index, so that no word outlives its source.
CREATE TRIGGER prose_outdated AFTER DELETE ON prose_batches WHEN NOT EXISTS (SELECT 1 FROM prose_batches) BEGIN
    INSERT INTO prose_index (prose_index) VALUES ('delete-all');
    DELETE FROM prose;
END;
CREATE TRIGGER prose_rewritten AFTER UPDATE ON batches BEGIN
    DELETE FROM prose_batches;
END;
CREATE TRIGGER prose_expired AFTER DELETE ON entries BEGIN
    DELETE FROM prose_batches;
END;
