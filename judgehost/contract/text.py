"""Text from programs' output."""


def printable(content: bytes, limit: int | None = None) -> str:
    """Escapes what is not UTF-8, and NUL, which PostgreSQL cannot store."""
    text = content[:limit].decode(errors="backslashreplace").replace("\0", r"\x00")
    return text if limit is None or len(content) <= limit else text + "\n[cut]"
