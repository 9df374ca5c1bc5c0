"""How a ladder is stored: the formats of its files, and safe writes to the disk and to Git."""
