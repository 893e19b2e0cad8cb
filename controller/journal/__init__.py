"""The durable record of a table: every input of every round, and every event."""
