"""Entropy estimates and Fano bounds. Arrays in, numbers out."""
