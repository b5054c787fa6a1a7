"""Gives the knowledge back to the agent: recall, the opening brief, and the MCP server."""
