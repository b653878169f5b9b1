"""`python -m autograder` is `linreg` for a handout, which installs nothing."""

from autograder.cli import main

raise SystemExit(main())
