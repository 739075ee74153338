"""Facts that agents and people record on the map: how they are checked, tied to lines of code, and drawn."""
