"""Each design yields `Draw`s, given how many are wanted and a seed. Seed 0 gives the published draws."""
