"""Draws a large project's parts, folders and files before its code is parsed, to show during the first scan."""

from collections.abc import Collection, Mapping

from graphlin.core.facts.parsed import parsed_file
from graphlin.core.graph.graph import Graph
from graphlin.core.graph.reconciler import Reconciler
from graphlin.core.languages import language_name
from graphlin.core.pipeline.extraction import describes_deployment, unread
from graphlin.core.pipeline.linker import Linker
from graphlin.model.graph import Snapshot
from graphlin.model.patch import UpsertEdge, UpsertNode
from graphlin.model.wire import to_json
from graphlin.packs import load_rules
from graphlin.workspace.observation import study
from graphlin.workspace.view import WorkspaceView
from graphlin.worktree.files import FileReader


def preview(view: WorkspaceView, paths: Collection[str], packs: Mapping[str, str]) -> Graph:
    """Build a graph from these files' paths and the deployment's files. It is never stored, and has revision 0."""
    files = {
        path: parsed_file(unread(path, None, view.declared(path)), "preview") for path in paths if language_name(path)
    }
    deployment = dict.fromkeys(path for path in sorted(paths) if path not in files and describes_deployment(path))
    seen = study(FileReader(view.project.root), deployment, view.policy, view.cache, view.declared)
    files |= {each.path: each.facts for each in seen if each.facts}
    operations = Reconciler(Graph()).update(Linker(view.project.name, load_rules(packs)).update(files).claims)
    nodes = tuple(each.node for each in operations if type(each) is UpsertNode)
    edges = tuple(each.edge for each in operations if type(each) is UpsertEdge)
    return Graph.load(to_json(Snapshot(0, nodes, edges)))
