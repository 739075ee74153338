"""One module a tool: its docstring is the description, `SCHEMA` the arguments, and `call(line, arguments)` the work.

`call` runs in a thread, on arguments that fit the schema. It returns lines of text, or raises `UserError`.
`READ_ONLY` tells hosts that they need not ask the user first. A tool with `PAGE` among its arguments is paged for it.
"""
