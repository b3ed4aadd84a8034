"""The headline answer."""

SUMMARIES: dict = {}
