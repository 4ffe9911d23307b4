"""Placebo benchmarks: hide cells whose untreated values are known, and score how each method fills them."""
