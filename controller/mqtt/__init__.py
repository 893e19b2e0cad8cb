"""The link to the floor."""
