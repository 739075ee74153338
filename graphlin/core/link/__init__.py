"""Facts to claims. `graphlin.core.pipeline.linker` is the way in."""
