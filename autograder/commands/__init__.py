"""One module for each `linreg` command. Each has `run(arguments)`, which returns lines to print."""
