"""Fill a hole with large pieces of the surface around it.

`search` plans a collage, from a `guide`, the `surface`, its `offsets` and their `alignment`.
`blending` lays that into any picture, and `flaws` judges it.
"""
