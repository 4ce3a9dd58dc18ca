"""What the commands share: their options, their input and their output."""
