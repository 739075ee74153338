"""The classifier's side of a workspace. Nothing here is imported while `send_source` is off."""
