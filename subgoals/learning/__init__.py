"""Planning and learning in a world, with and without options."""
