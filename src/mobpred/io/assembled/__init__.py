"""What only all of a person's rows together can show, whatever they were read from."""
