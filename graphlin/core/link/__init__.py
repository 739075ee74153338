"""Facts to claims. `graphlin.core.link.linker` is the way in."""
