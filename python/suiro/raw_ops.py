"""A function for every op type, which adds just that node."""

from suiro._src.framework.raw import __dir__, __getattr__
