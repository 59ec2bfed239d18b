from volery.cli import main

main()
