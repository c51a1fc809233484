"""What most requests start from."""

from flask import request

from domserver.auth.guards import audience
from domserver.queries.contests import ContestView, get_contest


def requested_contest() -> ContestView:
    return get_contest((request.view_args or {})["contest_id"], audience())
