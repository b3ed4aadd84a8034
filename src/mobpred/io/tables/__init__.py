"""What all formats with named columns share."""
