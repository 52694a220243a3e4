"""Estimators with a model function."""
