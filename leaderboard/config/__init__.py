"""The settings, and the benchmark and folder that they choose."""
