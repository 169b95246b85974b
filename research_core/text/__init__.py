"""Words and sentences: splitting, comparing, ranking and cleaning them."""
