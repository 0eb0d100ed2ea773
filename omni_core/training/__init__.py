"""Fine-tune and evaluate Omni²."""
