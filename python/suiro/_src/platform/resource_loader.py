"""Finding the files that lie beside a program's source."""

import os
import sys


def _folder_of_caller() -> str:
    return os.path.dirname(sys._getframe(2).f_code.co_filename)


def get_data_files_path() -> str:
    """The folder of the calling file."""
    return _folder_of_caller()


def get_path_to_datafile(path: str) -> str:
    """`path`, taken from the folder of the calling file."""
    return os.path.join(_folder_of_caller(), path)


def readahead_file_path(path: str, readahead: str = "128M") -> str:
    """`path`, since the system reads local files ahead by itself."""
    return path
