"""What an agent calls: the brief, recall, the MCP server and the hooks."""
