"""How fast, and in how much memory: `python -m placebo.speed`."""
