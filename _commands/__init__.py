"""A file for each command, with its options and its run.

The core takes seconds to import, so each `run` imports what it needs, and `--help` answers at once.
"""
