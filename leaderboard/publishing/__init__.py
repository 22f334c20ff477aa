"""The public dataset, the private state dataset, and the Space."""
