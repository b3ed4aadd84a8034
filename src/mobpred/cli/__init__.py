"""The `mobpred` command."""
