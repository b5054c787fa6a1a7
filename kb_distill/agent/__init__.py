"""What an agent calls: the brief, recall, the MCP server and the hooks."""

DEFAULT_BUDGET = 4_000  # characters of the brief
