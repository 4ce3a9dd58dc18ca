"""One case: what the model says of it, why, how firmly, and what would change it."""
