"""The domserver's settings. docs/settings.md is generated from them."""

from pathlib import Path
from typing import Annotated

from msgspec import Meta, Struct

from judgehost.contract.logs import LogFormat

ENVIRONMENT_PREFIX = "DOMSERVER"


class Settings(Struct, frozen=True, kw_only=True):
    data: Annotated[
        str, Meta(description="The folder for test data, and for the SQLite database.")
    ] = "~/.local/share/juryroom"
    database_url: Annotated[
        str,
        Meta(description="`postgresql://USER:PASSWORD@HOST/NAME`. Without it, SQLite is used."),
    ] = ""
    bind: Annotated[
        str,
        Meta(
            description="The `HOST:PORT` to listen on. `0.0.0.0:8080` opens the server to the LAN."
        ),
    ] = "127.0.0.1:8080"
    workers: Annotated[
        int, Meta(ge=1, le=256, description="Server processes. More than one needs PostgreSQL.")
    ] = 1
    trusted_proxies: Annotated[
        int,
        Meta(
            ge=0,
            description="How many reverse proxies stand in front. Only their `X-Forwarded-For` "
            "and `X-Forwarded-Proto` headers are believed.",
        ),
    ] = 0
    log_format: Annotated[
        LogFormat, Meta(description="`text`, or `json` for one object on each line.")
    ] = "text"
    s3_url: Annotated[
        str,
        Meta(
            description="`https://HOST/BUCKET`, an S3-compatible store for test data. Several "
            "servers need one. The data folder is then its cache."
        ),
    ] = ""
    s3_access_key: Annotated[str, Meta(description="The key id for `s3_url`.")] = ""
    s3_secret_key: Annotated[str, Meta(description="Its secret.")] = ""
    s3_region: Annotated[str, Meta(description="The bucket's region.")] = "us-east-1"
    print_command: Annotated[
        str,
        Meta(
            description="A program with its arguments, such as `lp -d hall`, that reads each "
            "printout's PDF from standard input. Without it, staff print from their page."
        ),
    ] = ""

    @property
    def data_folder(self) -> Path:
        return Path(self.data).expanduser().absolute()

    @property
    def uses_sqlite(self) -> bool:
        return not self.database_url or self.database_url.startswith("sqlite")
