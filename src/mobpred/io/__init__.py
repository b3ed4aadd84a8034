"""Files in and out: traces and events become Arrow tables; result tables become CSV."""
