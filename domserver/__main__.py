from domserver.cli import main

main(prog_name="domserver")
