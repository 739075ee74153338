"""Lets `python -m graphlin` run the command."""

from graphlin.cli.main import main

main()
