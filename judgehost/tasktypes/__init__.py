"""What runs for one test, for each kind of problem."""
