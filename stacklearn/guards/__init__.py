"""All that is refused, and why. steps.py here wraps each step with its checks."""
