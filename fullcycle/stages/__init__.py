"""One module for each DVC stage: read, call, write."""
