"""Sensors: stable names that plant systems call. Every write to one starts by locking its row."""
