"""`python -m autograder` is `linreg`."""

from autograder.cli import main

raise SystemExit(main())
