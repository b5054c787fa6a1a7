"""Finds logs and reads them. `files.read.read_chunk` is the way in."""
