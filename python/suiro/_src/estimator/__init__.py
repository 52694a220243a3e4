"""Estimators: models that train, evaluate and predict from input functions."""
