"""A user's file becomes clean columns here. Nothing else knows about file formats."""

from softsense.tables.options import ReadOptions
from softsense.tables.read import read_table
from softsense.tables.table import Column, Note, Table
from softsense.tables.write import write_csv

__all__ = ["Column", "Note", "ReadOptions", "Table", "read_table", "write_csv"]
