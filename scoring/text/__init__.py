"""Lines as text: tokenising them like their source, and naming them in messages."""
