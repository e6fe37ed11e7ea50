"""Cells -> numbers: decimal marks, notations, stand-ins and quality codes."""
