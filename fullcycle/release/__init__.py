"""The gate and the registry."""
