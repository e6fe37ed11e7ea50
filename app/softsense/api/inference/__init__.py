"""The Open Inference Protocol's REST routes, with the binary tensor extension. A sensor is what it calls a model."""
