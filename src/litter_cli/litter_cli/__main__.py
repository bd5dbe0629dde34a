from litter_cli.main import main

main()
