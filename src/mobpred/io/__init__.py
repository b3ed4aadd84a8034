"""Reading: find the files, read each with its format's reader, screen the rows, and make people."""
