"""Readers for the logs that agents and memory tools write. `log.read_chunk` is the way in."""
