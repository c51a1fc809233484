"""In whose name an action goes into the audit log."""

from flask import g, has_request_context, request

from domserver.auth.guards import audience
from domserver.storage.writing import Actor


def act_as(actor: Actor) -> None:
    """For a command or a task, until the application context ends."""
    g.actor = actor


def current_actor() -> Actor:
    if "actor" in g:
        return Actor(*g.actor)
    if has_request_context():
        return Actor(audience().username or "a visitor", request.remote_addr)
    return Actor()
