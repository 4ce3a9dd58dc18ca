"""RU scores: how well the training data supports one prediction (Shahbazi and Asudeh)."""
