"""The source of every assignment. Nothing here reaches a student as it is."""
