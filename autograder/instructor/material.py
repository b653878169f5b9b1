"""The instructor's own side of a homework: its lesson, questions, model answers and rubrics."""

from dataclasses import dataclass

from autograder.authoring.homework_source import HomeworkSource, course_language
from autograder.instructor.course import Course
from autograder.submission.answers import lesson_lines
from autograder.wording import LANGUAGES


@dataclass(frozen=True)
class Question:
    text: str
    model_answer: str
    rubric: str  # "" if the course has none


def questions(source: HomeworkSource, language: str | None = None) -> dict[str, Question]:
    """By default in the course's language."""
    entries = source.wording(language or course_language(source.course)).entries
    return {
        id: Question(
            entries.get(f"questions.{id}.text", ""),
            entries.get(f"questions.{id}.answer", ""),
            entries.get(f"rubric.{id}", ""),
        )
        for id in source.questions
    }


def handout_lines(course: Course, name: str) -> frozenset[str]:
    """Every line that a student may have been given, in either language."""
    homework, source = course.homework(name), course.root / "solutions" / name
    paths = [homework.folder / f"{name}.py", *source.glob("lesson.*.md")]
    texts = [path.read_text(encoding="utf-8-sig") for path in paths]
    for wording in map(homework.wording, LANGUAGES):
        texts += [t for id, t in wording.entries.items() if id.startswith(("questions", "lesson"))]
    return lesson_lines(texts)
