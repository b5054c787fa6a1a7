"""The notes on disk: rendering them, reading the user's edits back, the index and the review queue."""
