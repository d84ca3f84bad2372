"""Catchen and others' study of the interactions that surveys of species miss."""
