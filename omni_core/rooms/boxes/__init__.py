"""Box rooms: plain, flat-shaded rooms, which the starters know and released datasets hold.

Those datasets are rebuilt from their scenes' names, so a name must always give the same room.
"""
