"""DDR curves: a model's score as noise replaces the signal in its features (Anjum et al.)."""
