"""A call into a library that the parser has never heard of."""

EDGE = ("function:orders.py#save", "writes", "datastore:shelfdb")


def orders(table="orders"):
    return f'import shelfdb\n\nshelf = shelfdb.connect("main")\n\n\ndef save(order):\n    shelf.put("{table}", order)\n'


def classified(graph):
    """The edges that rest on the classifier's word, each with its validity and classification."""
    return {
        (edge["source"], edge["relation"], edge["target"]): (edge["validity"], edge["classification"])
        for edge in graph["edges"]
        if any(item["basis"] == "classified" for item in edge["evidence"])
    }
