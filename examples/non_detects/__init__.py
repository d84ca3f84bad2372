"""Trueman and others' analyses of environmental data with non-detects."""
