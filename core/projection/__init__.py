"""Ways to lay cases out along one or two axes."""
