"""Fuzzing of every parser that reads bytes from outside. docs/fault-campaign.md gives the method."""
