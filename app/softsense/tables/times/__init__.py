"""Finding the columns that hold times, and reading them as UTC."""
