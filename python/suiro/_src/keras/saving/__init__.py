"""Models and their weights in HDF5 files, checkpoints and SavedModels."""
