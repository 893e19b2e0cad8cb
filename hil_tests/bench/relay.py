"""The least that any controller could do: read a line, insert it with a sync, publish it."""

import os
import socket
import sqlite3
import sys

import serial
from paho.mqtt import client as paho

port_path, database, broker_port = sys.argv[1:]
db = sqlite3.connect(database, isolation_level=None)
db.executescript(
    "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; CREATE TABLE IF NOT EXISTS cards (line)"
)
port = serial.Serial(port_path)
client = paho.Client(paho.CallbackAPIVersion.VERSION2, protocol=paho.MQTTv5)
client.on_socket_open = lambda _c, _d, sock: sock.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
client.on_connect = lambda *_: client.publish("relay/ready", qos=1)
client.connect_async("127.0.0.1", int(broker_port))
client.loop_start()
if address := os.environ.get("NOTIFY_SOCKET"):
    socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM).sendto(b"READY=1", address)

line = b""
while True:
    line += port.read(1)
    line += port.read(port.in_waiting)
    if line.endswith(b"\n"):
        db.execute("INSERT INTO cards VALUES (?)", (line,))
        client.publish("relay/state", line, qos=1, retain=True)
        line = b""
