"""Lines as text: decoding, cleaning and tokenising them, and naming them in messages."""
