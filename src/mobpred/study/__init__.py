"""The analyses: people in, tables out."""
