"""A run told as a story: one row for each call, and a summary. Nothing here is stored."""
