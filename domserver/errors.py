"""Why an action or query said no, in words for the person who asked."""


class RefusedError(Exception):
    status = 400

    def __init__(self, message: object, *, retry_after_s: int | None = None) -> None:
        super().__init__(message)
        self.headers = {} if retry_after_s is None else {"Retry-After": str(retry_after_s)}


class ForbiddenError(RefusedError):
    status = 403


class NotFoundError(RefusedError):
    status = 404


class ConflictError(RefusedError):
    status = 409


class TooOftenError(RefusedError):
    status = 429


class CannotRunError(Exception):
    """The installation is at fault, not the request."""
