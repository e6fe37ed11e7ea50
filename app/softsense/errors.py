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


class Unauthorised(SoftsenseError):
    """The request has no key, or one that is not in use."""


class Forbidden(SoftsenseError):
    """The key's role, or the site that the request comes from, does not allow it."""


class TooMany(SoftsenseError):
    """The request is past a stated limit on how many there may be. It may succeed later."""
