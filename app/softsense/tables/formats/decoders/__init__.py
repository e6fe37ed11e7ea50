"""Programs that `isolation` runs. They import nothing of ours, so that they start quickly."""
