"""One reader for each producer of logs."""
