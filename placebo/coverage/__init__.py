"""Do the intervals hold? Coverage, width, planted effects and power on the placebo designs."""
