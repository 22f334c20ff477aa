"""The HTTP API: a route for each row of the table of actions, and the routes for readers."""

API_PREFIX = "/api/v1"
