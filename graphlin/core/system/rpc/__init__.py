"""Finds remote procedures, such as tRPC procedures, GraphQL fields and MCP tools, and the code that calls them."""
