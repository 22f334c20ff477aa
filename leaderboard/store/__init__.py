"""Tables, migrations and the queue, on SQLite or PostgreSQL."""
