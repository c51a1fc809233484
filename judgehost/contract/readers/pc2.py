"""The keys that PC² adds to `problem.yaml`, as far as they ask for what the format does anyway."""

from judgehost.contract import values
from judgehost.contract.faults import Fields

HARMLESS_KEYS = (
    *("judging_type", "load_data_files", "stop_on_first_failed_test_case"),
    *("sandbox_type", "sandbox_command_line", "sandbox_program_name"),
    *("showcompare", "showoutputwindow", "showvalidationresults"),
)


def refuse_own_judging(config: Fields) -> None:
    given = config.nested("input")
    if given.get("readfromstdin", values.boolean) is False:
        given.fault("readFromSTDIN", "PC²'s input files are not supported")
    given.refuse_unread()
    validator = config.nested("validator")
    keys = validator.unread()
    if keys and not (validator.get("validatorprog", values.text) or "").endswith(".ClicsValidator"):
        config.fault("validator", "is not supported; use `validation` and `validator_flags`")
    elif "validatorcmd" in keys:
        words = validator.get("validatorcmd", values.words) or ()
        if not all(word.startswith("{:") for word in words):
            validator.fault("validatorCmd", "has flags, which belong in `validator_flags`")
