-- Format 1 kept no time.
ALTER TABLE runs ADD at REAL;
