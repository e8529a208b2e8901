"""Alembic's entry point. `schema.upgrade` supplies the connection, and commits."""

from alembic import context

context.configure(connection=context.config.attributes["connection"], render_as_batch=True)
with context.begin_transaction():
    context.run_migrations()
