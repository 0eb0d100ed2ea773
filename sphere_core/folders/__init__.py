"""Runs over a folder of pictures, and the records that say which results are up to date."""
