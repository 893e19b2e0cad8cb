"""Prints each finished round. Run it as: python subscriber.py HOST PORT [CA CERTIFICATE KEY]"""

import json
import sys

from paho.mqtt import client as mqtt


def show(client, userdata, message):
    result = json.loads(message.payload)["data"]
    nets = [(wager["seat"], wager["spot"], wager["net_cents"]) for wager in result["wagers"]]
    print(result["round_id"], result["status"], nets, flush=True)


client = mqtt.Client(mqtt.CallbackAPIVersion.VERSION2, protocol=mqtt.MQTTv5)
client.on_connect = lambda *_: client.subscribe("casino/v1/tables/+/events/round-finished", qos=1)
client.on_message = show
if sys.argv[3:]:
    client.tls_set(*sys.argv[3:])
client.connect(sys.argv[1], int(sys.argv[2]))
client.loop_forever()
