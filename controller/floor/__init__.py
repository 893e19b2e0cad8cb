"""The floor monitor. It knows the tables only through MQTT."""
