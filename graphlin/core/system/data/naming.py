"""The conventions by which libraries derive a table's name from a model's."""

_MONGOOSE_UNCOUNTED = frozenset({"status", "media", "advice", "energy", "health", "expertise", "news"})


def snake(name: str) -> str:
    from inflection import underscore

    return underscore(name)


def plural(name: str) -> str:
    from inflection import pluralize

    return pluralize(name)


def snake_plural(name: str) -> str:
    return plural(snake(name))


def mongoose_plural(name: str) -> str:
    name = name.lower()
    if name in _MONGOOSE_UNCOUNTED or not name[-1:].isalpha():
        return name
    return f"{name}s" if name.endswith(("ta", "ia")) else plural(name)


def uncapitalised(name: str) -> str:
    return name[:1].lower() + name[1:]
