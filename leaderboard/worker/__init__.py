"""The scorer: it takes entries from the queue, scores and screens them, and ranks the board."""
