"""Online predictors, and the direct estimate of the best accuracy. Arrays in, arrays out."""
