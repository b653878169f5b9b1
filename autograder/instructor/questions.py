"""A homework's written questions, with the model answers and rubrics that no student gets."""

from dataclasses import dataclass

from autograder.authoring.homework_source import HomeworkSource, course_language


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
