"""The games that ship with Fusewire."""
