"""Values shared by every floor. No behaviour beyond construction."""
