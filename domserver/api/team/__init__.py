"""The small JSON API for scripts. docs/team-api.md describes it."""
