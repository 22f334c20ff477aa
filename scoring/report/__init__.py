"""What an evaluation found, and how it is shown."""
