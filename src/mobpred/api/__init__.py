"""The library: what `import mobpred` offers beyond single sequences."""
