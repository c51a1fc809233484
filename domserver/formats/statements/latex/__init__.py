"""The LaTeX that problem statements use, as HTML."""

from domserver.formats.statements.folder import Folder
from domserver.formats.statements.latex.commands import COMMANDS
from domserver.formats.statements.latex.environments import ENVIRONMENTS
from domserver.formats.statements.latex.interpreter import Interpreter
from domserver.formats.statements.latex.maths import MATH_COMMANDS, MATH_ENVIRONMENTS
from domserver.formats.statements.latex.tables import TABLE_COMMANDS, TABLE_ENVIRONMENTS

_COMMANDS = COMMANDS | MATH_COMMANDS | TABLE_COMMANDS
_ENVIRONMENTS = ENVIRONMENTS | MATH_ENVIRONMENTS | TABLE_ENVIRONMENTS


def latex_to_html(source: str, folder: Folder) -> str:
    first = Interpreter(folder, _COMMANDS, _ENVIRONMENTS, known_labels=None)
    html = first.document(source)
    if not first.has_references:
        return html
    # As in LaTeX itself, a second run knows the labels that follow their references.
    return Interpreter(folder, _COMMANDS, _ENVIRONMENTS, first.labels).document(source)
