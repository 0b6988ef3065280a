"""Whether rows still look like the reference. Rows become counts in bins, and counts are tested."""
