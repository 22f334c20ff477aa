"""From stored scores to ranked rows: the pool, the placings and the snapshots."""
