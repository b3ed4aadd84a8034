"""From one person's fixes to sequences of cells, stops and places."""
