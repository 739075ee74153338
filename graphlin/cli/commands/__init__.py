"""One module a command: its docstring is the help, `configure(parser)` adds options, `run(project, args)` acts."""
