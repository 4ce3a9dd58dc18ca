"""Each feature's settings, jobs and operations: all that a page or a command calls."""
