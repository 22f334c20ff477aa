"""Language models as judges: one interface, run here or behind an OpenAI-compatible endpoint."""
