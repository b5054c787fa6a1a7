"""The sizes past which a log is refused. Each is well above what real logs reach."""

MB = 2**20
LINE = 64 * MB
WHOLE_FILE = 256 * MB  # for what has to be read in one piece: a JSON document, or UTF-16
MEMORY = MB  # one of Claude Code's memory files
DECOMPRESSED = 4096 * MB
EXPANSION = 500  # times the compressed size, for a file that expands to more than a line's limit
