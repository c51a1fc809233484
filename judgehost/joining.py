"""The server that this host has joined, which it remembers in its folder."""

from pathlib import Path

import msgspec
from msgspec.structs import asdict, replace

from judgehost.config import Settings
from judgehost.contract.settings import SettingsError
from judgehost.folders import own_folder

_FILE, _CA_FILE = "joined.json", "joined-ca.pem"


class _Joined(msgspec.Struct, frozen=True):
    server: str
    token: str
    ca_file: str
    allow_plain_http: bool


def remember(settings: Settings) -> Path:
    folder, ca_file = own_folder(Path(settings.dir)), ""
    if settings.ca_file:
        ca_file = str(_write(folder / _CA_FILE, Path(settings.ca_file).read_bytes()))
    joined = _Joined(settings.server, settings.token, ca_file, settings.allow_plain_http)
    return _write(folder / _FILE, msgspec.json.encode(joined))


def with_joined(settings: Settings) -> Settings:
    """Fills in what the settings leave open, unless they name another server."""
    path = own_folder(Path(settings.dir)) / _FILE
    if not path.exists():
        return settings
    try:
        joined = msgspec.json.decode(path.read_bytes(), type=_Joined)
    except msgspec.DecodeError as error:
        raise SettingsError(f"{path}: {error}. Use `judgehost join` again.") from None
    if settings.server.rstrip("/") not in ("", joined.server.rstrip("/")):
        return settings
    return replace(
        settings, **{it: v for it, v in asdict(joined).items() if not getattr(settings, it)}
    )


def _write(path: Path, content: bytes) -> Path:
    draft = path.with_suffix(".new")
    draft.touch(mode=0o600)
    draft.write_bytes(content)
    return draft.replace(path)
