"""The headline answer."""

TOPICS: dict = {}
