"""The small JSON API for scripts. docs/team-api.md describes it."""

from flask import Blueprint

blueprint = Blueprint("team_api", __name__)
