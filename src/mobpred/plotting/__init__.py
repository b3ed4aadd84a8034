"""The look that all figures share, and the plots that several topics use."""
