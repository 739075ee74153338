"""Rule packs: what Graphlin knows of libraries, as data. `docs/packs.md` describes their format.

A kind of rule is a subclass of `Rule` beside the recogniser that applies it, listed in `kinds`. `parsing` turns a TOML
file into such rules, and a recogniser asks the `RuleSet` for those of one kind.
"""
