"""Any2Omni: training pairs for the nine generation and editing tasks."""
