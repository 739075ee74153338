"""The MCP server, through which coding agents ask the map and add to it."""
