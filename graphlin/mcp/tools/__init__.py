"""The MCP tools, one to a module. A module's docstring is the description that agents read. `table` lists them."""
