"""The function messages."""

from suiro._proto import FunctionDef, FunctionDefLibrary, GradientDef
