"""This package reads the files that users write, and writes the files that they ask for."""
