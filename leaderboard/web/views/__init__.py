"""Pure functions from the service's records to tables, plots, diffs, exports and HTML."""
