"""The SQLite ledger, which remembers everything but the notes."""
