-- Requests that the LLM failed to answer. They go last on later nights, so that none can hold up the rest.
CREATE TABLE failed_requests (key INTEGER PRIMARY KEY, failed_at REAL NOT NULL);
