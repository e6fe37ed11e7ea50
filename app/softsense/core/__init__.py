"""Arrays in, arrays out: networks, their training, and the models that result."""
