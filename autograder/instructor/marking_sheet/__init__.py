"""`linreg marking`: what waits for a person, out to a spreadsheet and back."""
