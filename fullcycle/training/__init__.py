"""Model families, the search among them, and export."""
