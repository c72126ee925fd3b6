"""Job files, and the ways to run them unattended."""
