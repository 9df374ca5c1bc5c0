"""Playing many matches at once."""
