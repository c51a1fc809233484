"""The parts of the problem model that the judge does not run."""

from judgehost.contract.problem import Problem


def unsupported_by_judge(problem: Problem) -> str | None:
    """Why judging this problem must not give a verdict, or None if it may."""
    features = {
        "a missing time limit": problem.time_limit_is_missing,
        "a grader or a validator's scores": problem.scoring
        and (problem.scoring.grader or problem.scoring.validator_scores != "none"),
        "an interactor": problem.interactor,
        "a communication manager": problem.manager,
        "several passes": problem.max_passes > 1,
        "output-only submissions": problem.output_only,
        "named input or output files": problem.input_file or problem.output_file,
        "file writing": problem.allow_file_writing,
        "included code": problem.included,
        "a choice of languages": problem.languages is not None,
        "limits by language": problem.language_limits,
        f"{problem.comparison} comparison": problem.comparison != "default",
        "a testlib or CMS checker": any(it.convention != "icpc" for it in problem.validators),
        "arguments for the submission": any(test.args for test in problem.tests),
        "files for the submission": any(test.files for test in problem.tests),
    }
    found = [feature for feature, is_used in features.items() if is_used]
    return f"the judge cannot run a problem with {', '.join(found)}" if found else None
