"""Occupancy and eDNA models, after Erickson's tutorial."""
