"""Tables of numbers in CSV files."""

from suiro._contrib.csv_files import *
