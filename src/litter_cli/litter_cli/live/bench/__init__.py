"""The suites of `litter bench` that need running nodes."""
