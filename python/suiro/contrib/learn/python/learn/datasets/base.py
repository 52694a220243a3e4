"""Tables of numbers in CSV files."""

from suiro._src.contrib.csv_datasets import *
