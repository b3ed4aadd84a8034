"""What everything else is made of: a person, units, settings, tables, notes and errors."""
