"""The Celery worker that trains models."""
