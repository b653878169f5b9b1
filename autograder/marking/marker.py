"""Mark one file: run its functions, and follow a mistake through those that call it."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace

from autograder.key import ExerciseKey, Key
from autograder.marking.judge import Judge, first_trial
from autograder.result import Result, Verdict
from autograder.sandbox.call import Outcome
from autograder.sandbox.process import Sandbox, SandboxFailure
from autograder.sandbox.trials import Runner
from autograder.submission.code import Code, Program
from autograder.submission.files import Submission
from autograder.wording import Phrase, phrase

# For one call. Grading allows more, so that a pass in the self-check is a pass for the instructor.
CHECK_SECONDS, GRADING_SECONDS = 2.0, 4.0


def mark(
    submission: Submission,
    key: Key,
    sandbox: Sandbox,
    *,
    only: Collection[str] | None = None,
    hint: bool = False,
    sketch: bool = False,
) -> Result:
    """With the private key this is the instructor's grading; with the public one, the self-check.

    Grading always looks for the line at fault, since credit depends on it. A self-check does so
    only for a `hint`.
    """
    private = any(exercise.solution for exercise in key.exercises.values())
    runner = Runner(
        sandbox, submission, GRADING_SECONDS if private else CHECK_SECONDS, key.libraries
    )
    judge = Judge(key, runner, search=hint or private, thorough=hint, sketch=sketch)
    result = replace(unmarked(key), file=submission.path.name)
    try:
        verdicts = _Marker(key, submission.code, judge).mark(
            key.exercises if only is None else only
        )
    except SandboxFailure as failure:
        return replace(result, problem=phrase("problem.grader", reason=failure))
    return replace(result, exercises=verdicts, enforced=runner.enforced)


def unmarked(key: Key, problem: Phrase | None = None) -> Result:
    points = sum(exercise.points for exercise in key.exercises.values())
    return Result(key.assignment, key.fingerprint, points, problem=problem)


@dataclass
class _Marker:
    key: Key
    code: Code
    judge: Judge
    verdicts: dict[str, Verdict] = field(default_factory=dict)

    def mark(self, wanted: Collection[str]) -> dict[str, Verdict]:
        programs = {name: self.code.programs(name) for name in self.key.exercises}
        needed = set(wanted).union(*(p.reads for name in wanted for p in programs[name]))
        exercises = [exercise for name, exercise in self.key.exercises.items() if name in needed]
        started = [exercise for exercise in exercises if self.code.started(exercise.name)]
        first = self.judge.runner.run([first_trial(e, programs[e.name][0]) for e in started])
        outcomes = dict(zip((exercise.name for exercise in started), first, strict=True))
        for exercise in exercises:
            name = exercise.name
            if name in outcomes:
                self.verdicts[name] = self._best(exercise, programs[name], outcomes[name])
            else:
                notes = [] if self.code.definitions(name) else [phrase("note.missing", name=name)]
                self.verdicts[name] = Verdict("not_started", 0, exercise.points, notes=notes)
        return {name: verdict for name, verdict in self.verdicts.items() if name in wanted}

    def _best(self, key: ExerciseKey, programs: Sequence[Program], first: list[Outcome]) -> Verdict:
        """Of the function at its checks and at the end of the file, the better counts."""
        verdicts = [self._verdict(key, programs[0], first)]
        for program in programs[1:]:
            if verdicts[-1].status != "passed":
                verdicts.append(self._verdict(key, program, self._run(key, program)))
        return max(verdicts, key=lambda verdict: (verdict.status == "passed", verdict.score))

    def _verdict(self, key: ExerciseKey, program: Program, outcomes: list[Outcome]) -> Verdict:
        earlier = {name: v for name, v in self.verdicts.items() if name in program.reads}
        passing = {name: v for name, v in earlier.items() if v.status == "passed"}
        if not (failing := [name for name in earlier if name not in passing]):
            return self.judge.verdict(key, program, outcomes, passing)
        first = self.judge.brief().verdict(key, program, outcomes, passing)
        if first.status == "passed":
            return first
        if not key.solution:
            return Verdict("blocked", first.score, key.points, blocked_by=failing, code=first.code)

        # Try again with right versions of what it calls, and keep the better mark.
        for name in failing:
            program = program.given(name, self.key.exercises[name].solution or "")
        second = self.judge.verdict(key, program, self._run(key, program), earlier)
        self.judge.runner.start_afresh()  # this child has seen solutions
        if second.score < first.score:
            return first
        note = phrase("note.follow-through", names=", ".join(failing))
        return replace(second.without_student_text(), notes=[note], code=first.code)

    def _run(self, key: ExerciseKey, program: Program) -> list[Outcome]:
        self.judge.runner.start_afresh()  # what failed before may have left damage behind
        return self.judge.runner.run([first_trial(key, program)])[0]
