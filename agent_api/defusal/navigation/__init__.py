"""Navigation finds paths and walks them. Start at `navigator`, which uses all the rest but `queries`."""
