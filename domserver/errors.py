"""Why an action or query said no, in words for the person who asked."""


class RefusedError(Exception):
    status = 400


class ForbiddenError(RefusedError):
    status = 403


class NotFoundError(RefusedError):
    status = 404


class ConflictError(RefusedError):
    status = 409


class CannotRunError(Exception):
    """The installation is at fault, not the request."""
