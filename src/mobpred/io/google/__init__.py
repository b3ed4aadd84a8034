"""The layouts of Google's exports, which `formats.google` reads."""
