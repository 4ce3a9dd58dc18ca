"""The Subsets page."""
