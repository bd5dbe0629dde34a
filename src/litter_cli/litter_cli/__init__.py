"""The `litter` command."""
