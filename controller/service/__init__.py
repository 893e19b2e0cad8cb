"""The running table: one loop that turns readings into inputs, commits them, and publishes."""
