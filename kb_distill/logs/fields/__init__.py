"""The value parsers that the readers share."""
