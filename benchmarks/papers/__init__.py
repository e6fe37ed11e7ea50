"""The papers' claims, rerun with the methods as published and with our defaults. See docs/papers.md."""
