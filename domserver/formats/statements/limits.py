"""The bounds that keep a statement cheap to render, whatever it holds."""

SOURCE_BYTES = 128 * 1024
NESTING = 64
FORMULA_CHARACTERS = 4000
MARKDOWN_LINES = 5000
MARKDOWN_BRACKETS = 5000
MARKDOWN_TOKENS = 50_000
EXPANDED_CHARACTERS = 500_000
HTML_CHARACTERS = 2_000_000
WARNINGS = 50


class StatementError(Exception):
    """The statement cannot be shown at all."""


def check_nesting(depth: int) -> None:
    if depth > NESTING:
        raise StatementError(f"The statement is nested more than {NESTING} levels deep.")


class Budget:
    """Counts the characters that macros, included files and link references multiply."""

    def __init__(self) -> None:
        self._spent = 0

    def spend(self, characters: int) -> None:
        self._spent += characters
        if self._spent > EXPANDED_CHARACTERS:
            raise StatementError(
                f"The statement expands to more than {EXPANDED_CHARACTERS:,} characters."
            )
