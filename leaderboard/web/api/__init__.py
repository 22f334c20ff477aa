"""The HTTP API, one file for each group of routes."""

API_PREFIX = "/api/v1"
