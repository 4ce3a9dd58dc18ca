"""What each kind of job computes, and whether it is quick enough to do without a process of its own."""

from . import noise, reliability, rules, subsets, table

TASKS = table.TASKS | subsets.TASKS | rules.TASKS | reliability.TASKS | noise.TASKS
