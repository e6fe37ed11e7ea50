"""The core's one refusal."""


class Untrainable(ValueError):
    """These rows and settings cannot give a model. The message names the cause and the fix."""
