"""The commands: their options, their work and their output."""
