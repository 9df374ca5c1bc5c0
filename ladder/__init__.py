"""A ranking whose every result can be checked."""
