"""The questions that are put to a graph: selectors, `find`, `show`, `impact` and the overview."""
