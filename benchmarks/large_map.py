"""The largest map that is allowed."""

import tomllib

from fusewire.games.defusal.maps import read_map

SIDE = 512


def large_map():
    """The TOML of Kiln, stretched to 512 by 512 cells of half a metre."""
    text = read_map("kiln")
    document = tomllib.loads(text)
    rows = document["grid"].split()
    stretched = ["".join(row[column * len(row) // SIDE] for column in range(SIDE)) for row in rows]
    grid = "".join(f"{stretched[row * len(rows) // SIDE]}\n" for row in range(SIDE))
    return text.replace(document["grid"], grid).replace(f"cell = {document['cell']}", "cell = 0.5")
