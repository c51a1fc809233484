"""The submission and the jury's interactor talk over a pair of pipes."""

from dataclasses import dataclass
from functools import partial

from judgehost import porter
from judgehost.checkers.jury import JuryBox
from judgehost.checkers.outputs import OutputChecker, Pass, show_test
from judgehost.checkers.rulings import Ruling, read_ruling
from judgehost.context import Context
from judgehost.contract.verdicts import Verdict
from judgehost.porter import Launch, write_for_boxes
from judgehost.sandbox.capture import Captured, Sink
from judgehost.tasktypes.conversation import Conversation, peers_deadline, with_patience
from judgehost.tasktypes.interface import Played
from judgehost.tasktypes.submission import SubmissionBox

_RECORD = "output"  # what a testlib interactor writes for the checker


@dataclass(frozen=True)
class Interactive:
    context: Context
    submission: SubmissionBox
    interactor: JuryBox
    checker: OutputChecker

    def play(self, given: Pass) -> Played:
        return with_patience(self.submission.clock, partial(self._converse, given))

    def _converse(self, given: Pass, waiting_s: float) -> Played:
        launch, errors = self.submission.launch(given.test, waiting_s=waiting_s)
        with Conversation(self.context.cancelled) as talk:
            questions, answers = talk.pipe(), talk.pipe()
            its_launch, report = self._launch_interactor(given, launch.limits.wall_s)
            jury = talk.start(its_launch, report, questions.reader, answers.writer)
            team = talk.start(launch, errors, answers.reader, questions.writer)
            while not (jury.captured or team.captured):
                talk.step()
            # Neither has seen the end of its input yet, so neither ended because the other did.
            ruling = None
            if jury.captured:
                ruling = self._ruling(jury.captured)
                if ruling.verdict is Verdict.AC:
                    answers.writer.close()
                    talk.discard(questions.reader)
                else:
                    team.kill()
            was_rejected_first = ruling is not None and ruling.verdict is not Verdict.AC
            ended = talk.wait(team)
            questions.writer.close()
            if ruling is None:
                talk.discard(answers.reader)
            deadline = peers_deadline(ended, team.deadline)
            its_end = talk.wait(jury, deadline)
        if ruling is None and (its_end.too_much_output or not jury.was_killed):
            ruling = self._ruling(its_end)
        captured, receipt = self.submission.conclude(ended, errors, 0)
        return Played(
            captured,
            partial(self._checked, given, ruling),
            errors=receipt.errors,
            was_rejected_first=was_rejected_first,
            peer_cpu_s=its_end.outcome.cpu_s,
        )

    @property
    def _is_testlib(self) -> bool:
        return self.interactor.program.source.convention == "testlib"

    def _launch_interactor(self, given: Pass, waiting_s: float) -> tuple[Launch, Sink]:
        fetch = self.submission.assignment.fetch
        test_input, answer, options = show_test(self.interactor, given, fetch)
        if self._is_testlib:
            arguments = [test_input, porter.FEEDBACK + _RECORD, answer]
        else:
            arguments = [test_input, answer, porter.FEEDBACK, *given.test.validator_args]
        return self.interactor.launch(arguments, options, waiting_s)

    def _ruling(self, ended: Captured) -> Ruling:
        reply = self.interactor.reply(ended)
        if self._is_testlib:
            write_for_boxes(self.context.folder / _RECORD, reply.feedback.get(_RECORD, b""))
        convention = self.interactor.program.source.convention
        return read_ruling(convention, reply, self.submission.assignment.problem)

    def _checked(self, given: Pass, ruling: Ruling | None) -> Ruling:
        assert ruling, "the interactor is killed only after a run that has failed"
        if not self._is_testlib or ruling.verdict is not Verdict.AC:
            return ruling
        checked = self.checker.check(given, self.context.folder / _RECORD)
        return ruling if checked.verdict is Verdict.AC and checked.score is None else checked
