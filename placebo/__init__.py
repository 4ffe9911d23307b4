"""Placebo benchmarks: hide cells whose untreated values are known, and see how well each method fills them."""
