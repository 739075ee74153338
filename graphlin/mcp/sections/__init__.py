"""One module a section of `overview`, with `lines(line)` and its `ORDER` among the others.

The graph is up to date by then, so a section asks with `line.peek`.
"""
