"""The options of the commands that start the server."""

from typing import Annotated

from typer import Option

Port = Annotated[int, Option(min=0, max=65535, help="0 takes any free port.")]
Host = Annotated[str, Option(help="Any address but loopback needs a token in FULLCYCLE_TOKEN.")]
Workers = Annotated[int, Option(min=1, help="How many processes answer.")]
