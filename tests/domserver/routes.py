"""Every registered route, so that a new one is tested without anyone remembering it."""

from domserver.api.contest.collections import COLLECTIONS

_EXAMPLES = {
    "contest_id": ["c"],
    "problem_id": ["a"],
    "number": [1, 2, 3],
    "item_id": ["1", "2", "3", "a"],
    "kind": list(COLLECTIONS),
    "name": ["a.c"],
    "path": ["sample/1.in", "secret/1.ans"],
    "language": ["c"],
    "extension": ["tsv", "csv", "html"],
    "step": ["thaw", "unthaw", "finalize", "unfinalize"],
    "lease": ["0"],
    "sha256": ["0" * 64],
    "filename": ["page.js"],
}


def all_routes(app):
    """Endpoint, method and address. An argument without an example is a KeyError."""
    adapter = app.url_map.bind("localhost")
    for rule in app.url_map.iter_rules():
        choices = [{}]
        for name in sorted(rule.arguments):
            choices = [{**given, name: value} for given in choices for value in _EXAMPLES[name]]
        for method in sorted(rule.methods - {"HEAD", "OPTIONS"}):
            for values in choices:
                yield rule.endpoint, method, adapter.build(rule.endpoint, values, method)
