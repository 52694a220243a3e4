"""What `import horovod` finds under `suiro run`."""

# Programs choose their code by this number, so it is that of the API.
__version__ = "0.19.5"
