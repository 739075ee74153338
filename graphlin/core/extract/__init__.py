"""One file to facts. `graphlin.core.extract.files` is the way in; the rest is what languages build on."""
