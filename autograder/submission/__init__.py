"""Finding the work in what a student saved."""
