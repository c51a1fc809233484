"""Puts the test data to the input validators, and known outputs to the output validators."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import msgspec

from judgehost.checkers.jury import JuryBox, JuryError, open_jury_box
from judgehost.checkers.outputs import Pass, open_output_checker
from judgehost.checkers.rulings import ICPC_ACCEPTS
from judgehost.contract.checks import Checks, InputCase, InputValidator, OutputCase
from judgehost.contract.problem import Limits, Problem
from judgehost.contract.verdicts import Verdict
from judgehost.programs.commands import NotInstalledError
from judgehost.sandbox.capture import describe_status
from judgehost.verify import grammars
from judgehost.verify.workbench import Findings, Workbench, first_few

_NOT_RUNNABLE = {"viva": "VIVA is not supported", "unknown": "it is in no known language"}


class Screening(NamedTuple):
    """What one input validator said."""

    name: str
    rejections: Mapping[str, str] = {}  # its messages, by input
    skipped: str | None = None
    fault: str | None = None


def screen_inputs(
    bench: Workbench, validator: InputValidator, cases: Sequence[InputCase], limits: Limits
) -> Screening:
    program = validator.program
    if validator.kind in _NOT_RUNNABLE:
        return Screening(program.name, skipped=_NOT_RUNNABLE[validator.kind])
    try:
        with bench.judge.on_slot(bench.cancelled) as context:
            if validator.kind == "ctd":
                program = grammars.translate(bench, context, program, limits)
            built = bench.judge.jury_program(context, "input validator", program, bench.fetch)
            with open_jury_box(context, built, limits) as box:
                said = {case.name: _rejection(bench, box, validator, case) for case in cases}
    except NotInstalledError as error:
        return Screening(program.name, skipped=str(error))
    except JuryError as error:
        return Screening(program.name, fault=str(error))
    return Screening(program.name, {name: it for name, it in said.items() if it is not None})


def _rejection(
    bench: Workbench, box: JuryBox, validator: InputValidator, case: InputCase
) -> str | None:
    arguments = () if validator.kind == "ctd" else case.args_for(validator)
    key = validator.program, msgspec.json.encode([case.input, arguments, case.files])
    if key not in bench.memory.inputs:
        box.porter.clear()
        options = ["link-all", "/box"]
        for file in case.files:
            options += ["link", box.porter.show(bench.fetch(file.blob)), file.name]
        reply = box.run(arguments, bench.fetch(case.input), options)
        accepts = ICPC_ACCEPTS if validator.program.convention == "icpc" else 0
        message = reply.printed.strip() or f"it {describe_status(reply.status)}"
        bench.memory.inputs[key] = None if reply.status == accepts else message
    return bench.memory.inputs[key]


def input_findings(cases: Sequence[InputCase], screenings: Sequence[Screening]) -> Findings:
    faults = [it.fault for it in screenings if it.fault]
    warnings = [
        f"the input validator {it.name} was skipped: {it.skipped}"
        for it in screenings
        if it.skipped
    ]
    all_ran = not (faults or warnings)
    for it in screenings:
        rejected = [case.name for case in cases if case.is_valid and case.name in it.rejections]
        faults += first_few(
            [f"{it.name} rejects {name}: {it.rejections[name]}" for name in rejected]
        )
    passed = [
        f"no input validator rejects {case.name}"
        for case in cases
        if not case.is_valid and not any(case.name in it.rejections for it in screenings)
    ]
    (faults if all_ran else warnings).extend(first_few(passed))
    if not screenings:
        warnings.append("there is no input validator")
    return Findings(faults, warnings)


def check_outputs(bench: Workbench, problem: Problem, checks: Checks) -> Findings:
    """Also tries the answers as outputs. The formats allow other answers, so that only warns."""
    if problem.interactor or problem.manager or problem.max_passes > 1:
        skipped = "the valid and invalid outputs were skipped: judging needs a running program"
        return Findings([], [skipped] if checks.outputs else [])
    answers = [OutputCase(it, it.answer, True) for it in problem.tests if problem.validators]
    try:
        with bench.judge.on_slot(bench.cancelled) as context:
            validators = [
                bench.judge.jury_program(context, "validator", it, bench.fetch)
                for it in problem.validators
            ]
            with open_output_checker(context, problem, validators, bench.fetch) as checker:

                def surprise(case: OutputCase) -> str | None:
                    if case not in bench.memory.outputs:
                        given = Pass(case.test, bench.fetch(case.test.input))
                        bench.memory.outputs[case] = checker.check(given, bench.fetch(case.output))
                    ruling = bench.memory.outputs[case]
                    if (ruling.verdict is Verdict.AC) == case.is_valid:
                        return None
                    outcome = f"rejected: {ruling.message}" if case.is_valid else "accepted"
                    return f"{case.test.name} is {outcome}".strip(": \n")

                faults = [f"the output of {it}" for it in map(surprise, checks.outputs) if it]
                try:
                    doubt = next((f"the answer of {it}" for it in map(surprise, answers) if it), "")
                except JuryError as error:
                    doubt = f"given an answer as the output, {error}"
    except JuryError as error:
        return Findings([str(error)], [])
    return Findings(first_few(faults), [doubt] if doubt else [])
