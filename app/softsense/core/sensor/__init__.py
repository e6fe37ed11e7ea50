"""A model at work in a plant: readings with faults in them, lab feedback, and health."""
