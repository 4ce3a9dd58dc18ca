"""The chance that a prediction is wrong, which cases go to a person, and whether new data is like the old."""
