"""Stored analyses, and the jobs that compute their results."""
