"""What `import horovod` finds under `suiro run`."""

from suiro._src.importing.finder import replace_tensorflow

# Programs choose their code by this number, so it is that of the API.
__version__ = "0.19.5"
__path__: list[str] = []

replace_tensorflow()
