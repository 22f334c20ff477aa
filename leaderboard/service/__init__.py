"""What the page, the HTTP API and the command line share. Permissions are checked here, once.

Start with the two tables: `actions` for what people can do, `lifecycle` for an entry's states.
"""
