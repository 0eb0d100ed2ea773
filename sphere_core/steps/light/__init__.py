"""Measure a panorama's colours, and the light that it lost, for Balance and Expand HDR."""
