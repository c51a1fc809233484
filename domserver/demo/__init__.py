"""A contest to try Juryroom with."""
