"""Control flow, differentiation and callbacks."""
