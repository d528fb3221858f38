from exactwfa.cli.main import main

main()
