"""Images and sound as rows: class folders, archives, or a table of paths."""
