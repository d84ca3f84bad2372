"""Encounter rates from checklists, after Best Practices for Using eBird Data."""
