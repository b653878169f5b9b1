"""Running student code: in another process, confined, on inputs only."""
