"""Single columns, however they were typed: their roles, times, positions and ids."""
