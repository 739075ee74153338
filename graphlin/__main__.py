from graphlin.cli.main import main

main()
