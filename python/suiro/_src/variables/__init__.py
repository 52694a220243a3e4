"""Variables: the class, writing to them, their scopes, collections and initialisers."""
