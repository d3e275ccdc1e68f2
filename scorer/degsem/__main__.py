from degsem.cli import main

main()
