"""Refusals that a user can act on. Each message names the cause and the fix."""


class SoftsenseError(Exception):
    """The base of every refusal; the API turns each kind into its HTTP status."""


class Invalid(SoftsenseError):
    """The input cannot be read, or asks for something impossible."""


class TooLarge(SoftsenseError):
    """The input is past a stated limit."""


class NotFound(SoftsenseError):
    """Nothing is stored under that id."""


class Conflict(SoftsenseError):
    """The request is sound, but what is stored forbids it."""


class Unavailable(SoftsenseError):
    """Something that the service needs does not answer."""
