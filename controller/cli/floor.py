import ipaddress
import re
import sys
from pathlib import Path
from typing import Any

import click

from controller.errors import UserError
from controller.mqtt.settings import MqttSettings
from controller.web.access import LOOPBACK, Access, is_loopback

_FILE = click.Path(exists=True, dir_okay=False)
_MQTT_KEY = re.compile(r"\b(ca_file|cert_file|key_file|password_file|username)\b")


@click.command("floor")
@click.option(
    "--mqtt",
    "urls",
    required=True,
    multiple=True,
    metavar="URL",
    help="The broker. Repeat it for each node of a cluster.",
)
@click.option(
    "--port", type=click.IntRange(1, 65535), default=8090, show_default=True, help="The page's port."
)
@click.option(
    "--data-dir",
    type=click.Path(path_type=Path),
    required=True,
    metavar="DIR",
    help="Where the records are kept.",
)
@click.option("--host", default=LOOPBACK, show_default=True, metavar="ADDRESS", help="Where to listen.")
@click.option("--name", "names", multiple=True, metavar="NAME", help="A host name that browsers use for it.")
@click.option("--cert-file", type=_FILE, help="The page's TLS certificate.")
@click.option("--key-file", type=_FILE, help="That certificate's key.")
@click.option("--token-file", type=_FILE, help="Holds the password that every request must give.")
@click.option("--mqtt-prefix", default="casino", show_default=True, help="The start of the tables' topics.")
@click.option("--mqtt-ca-file", type=_FILE, help="The CA that issued the broker's certificate.")
@click.option("--mqtt-cert-file", type=_FILE, help="The monitor's client certificate.")
@click.option("--mqtt-key-file", type=_FILE, help="That certificate's key.")
@click.option("--mqtt-username", metavar="NAME", help="The name to log in to the broker with.")
@click.option("--mqtt-password-file", type=_FILE, help="Holds that name's password.")
@click.option("--mqtt-protocol", type=click.Choice(["5", "3.1.1"]), default="5", show_default=True)
def command(urls: tuple[str, ...], data_dir: Path, **options: Any) -> None:
    """Watch every table live, and account for every result."""
    from controller.floor.monitor import watch_floor
    from controller.logs import start_logging

    keys = {
        name.removeprefix("mqtt_"): options.pop(name) for name in list(options) if name.startswith("mqtt_")
    }
    try:
        mqtt = MqttSettings(url=list(urls), **keys)
    except ValueError as error:
        raise UserError(_MQTT_KEY.sub(lambda key: f"--mqtt-{key[0].replace('_', '-')}", str(error))) from None
    access = Access(**options)
    _check_access(access)
    start_logging()
    sys.exit(0 if watch_floor(mqtt, access, data_dir) else 1)


def _check_access(access: Access) -> None:
    if bool(access.cert_file) != bool(access.key_file):
        raise UserError("--cert-file and --key-file go together. Give both or neither.")
    if is_loopback(access.host):
        return
    try:
        ipaddress.ip_address(access.host)
    except ValueError:
        raise UserError(
            "--host is not an IP address. Write it like 10.0.0.5, and give names with --name."
        ) from None
    if not (access.cert_file and access.token_file):
        raise UserError(
            f"--host {access.host} would open the monitor to the network, which needs TLS and a login. "
            "Give --cert-file, --key-file and --token-file, or leave out --host."
        )
