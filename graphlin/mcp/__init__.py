"""The MCP server: the front door for agents."""
