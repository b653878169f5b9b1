"""What students run and read, behind `pytest`, `linreg check` and `check(f)`."""
