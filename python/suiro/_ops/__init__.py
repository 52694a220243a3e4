"""The op functions, one module for each area."""
