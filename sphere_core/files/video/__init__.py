"""Video files as a source and a sink of frames, through PyAV."""
