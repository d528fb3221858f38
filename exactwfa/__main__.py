from exactwfa.cli.main import run

run()
