"""The face of the engine's collectives that Horovod's programs expect."""
