"""The daemon's classifier task. Nothing here is imported while `send_source` is off."""
