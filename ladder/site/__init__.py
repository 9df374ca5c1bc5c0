"""The static site: its pages, and the data files that are made from the facts."""
