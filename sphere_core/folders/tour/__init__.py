"""A folder of panoramas as a web site, in which links lead from room to room."""
