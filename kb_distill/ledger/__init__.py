"""The SQLite ledger, which remembers everything but the notes. The only place with SQL."""
