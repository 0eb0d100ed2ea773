"""OmniGen's Phi-3 transformer, with Omni²'s attention."""
