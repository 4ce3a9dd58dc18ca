"""HTTP routes that only the front end calls."""
