"""Scoring predictors on a sequence, and estimating the best that any could do."""
