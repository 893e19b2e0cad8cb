"""Prints each finished round. Run it as: python subscriber.py HOST PORT"""

import json
import sys

from paho.mqtt import subscribe


def show(client, userdata, message):
    result = json.loads(message.payload)["data"]
    nets = [(wager["seat"], wager["spot"], wager["net_cents"]) for wager in result["wagers"]]
    print(result["round_id"], result["status"], nets, flush=True)


host, port = sys.argv[1], int(sys.argv[2])
subscribe.callback(show, "casino/v1/tables/+/events/round-finished", qos=1, hostname=host, port=port)
