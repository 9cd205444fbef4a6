"""The `plyward` command."""
