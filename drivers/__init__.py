"""Bytes on ports in, readings out. Nothing here knows a game, and nothing logs what a shoe sent."""
