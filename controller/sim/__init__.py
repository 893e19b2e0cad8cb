"""A table with no hardware: simulated devices, an automatic dealer, and the demo."""
