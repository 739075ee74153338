"""One module an action, with `act(workspace, params)`, which runs while no other thread may write,
unless the module sets `LOCKS_ITSELF`.

One that calls `workspace.set_claims` also has `project(reading, changed)`, which gives its sources' claims: all of
them when `changed` is None, else those that the changed files affect. They join the same patch as the files' own.
One with `is_due(reading, paths)` is run after any refresh of which that is true.
"""
