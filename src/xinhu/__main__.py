from xinhu.surfaces.cli.app import main

main()
