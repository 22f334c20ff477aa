from alembic import context

# The store has begun the transaction and holds the write lock, so a migration is whole or absent.
context.configure(connection=context.config.attributes["connection"], transactional_ddl=True)
context.run_migrations()
