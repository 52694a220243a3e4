"""The op functions, control flow and gradients, one module for each area."""
