"""The function messages."""

from suiro._src.proto import FunctionDef, FunctionDefLibrary, GradientDef
