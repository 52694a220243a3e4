"""Sessions that initialise, save and stop by themselves."""
