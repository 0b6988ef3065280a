"""Sources, the contract, leak checks and splits."""
