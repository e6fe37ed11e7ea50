"""The rules of the service, as plain functions that the API and the worker both call."""
