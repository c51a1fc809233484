from judgehost.cli import main

main(prog_name="judgehost")
