"""Every registered route, so that a new one is tested without anyone remembering it."""

from werkzeug.routing import AnyConverter, IntegerConverter

_EXAMPLES = {
    "contest_id": ["c"],
    "problem_id": ["a"],
    "item_id": ["1", "2", "3", "a"],
    "name": ["a.c"],
    "path": ["sample/1.in", "secret/1.ans"],
    "language": ["c"],
    "lease": ["0"],
    "sha256": ["0" * 64],
    "filename": ["page.js"],
}


def _examples(rule, name):
    converter = rule._converters[name]
    if isinstance(converter, AnyConverter):
        return sorted(converter.items)
    return [1, 2, 3] if isinstance(converter, IntegerConverter) else _EXAMPLES.get(name, ["1"])


def all_routes(app):
    """Endpoint, method and address."""
    adapter = app.url_map.bind("localhost")
    for rule in app.url_map.iter_rules():
        choices = [{}]
        for name in sorted(rule.arguments):
            choices = [
                {**given, name: value} for given in choices for value in _examples(rule, name)
            ]
        for method in sorted(rule.methods - {"HEAD", "OPTIONS"}):
            for values in choices:
                yield rule.endpoint, method, adapter.build(rule.endpoint, values, method)
