"""Route-level trends in a breeding bird survey, after Smith and others."""
