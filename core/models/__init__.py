"""The named models, and training any model on rows of a table."""
