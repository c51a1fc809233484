"""The judgehost's settings."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

from judgehost.contract.logs import LogFormat

PREFIX = "JUDGEHOST"


class Settings(Struct, frozen=True, kw_only=True):
    server: Annotated[str, Meta(description="The domserver's address.")] = ""
    token: Annotated[str, Meta(description="What `domserver judgehosts add` printed.")] = ""
    slots: Annotated[
        Annotated[int, Meta(ge=1, le=128)] | None,
        Meta(description="How many programs run at once. Unset, it [follows the cores](#slots)."),
    ] = None
    languages: Annotated[
        str | tuple[str, ...],
        Meta(
            description="The [languages](languages.md) to offer, as `c,cpp`. Unset, all that work."
        ),
    ] = ""
    dir: Annotated[str, Meta(description="The folder for cached test data and for work.")] = (
        "~/.cache/juryroom"
    )
    sandbox: Annotated[
        Literal["auto", "isolate", "bubblewrap", "gvisor"],
        Meta(description="`isolate`, `bubblewrap`, `gvisor`, or `auto` for one of the first two."),
    ] = "auto"
    allow_plain_http: Annotated[
        bool, Meta(description="Send the token unencrypted to a server beyond loopback.")
    ] = False
    ca_file: Annotated[
        str, Meta(description="PEM certificates to trust for HTTPS, in place of the system's.")
    ] = ""
    log_format: Annotated[
        LogFormat, Meta(description="`text`, or `json` for [an object a line](operations.md#logs).")
    ] = "text"
    first_box: Annotated[
        int, Meta(ge=0, description="The lowest isolate box id to use. Lower ones are left alone.")
    ] = 100
    first_uid: Annotated[
        int,
        Meta(ge=1000, description="The first of 500 unused user ids, for bubblewrap and gVisor."),
    ] = 59000
