"""The `[[grpc.generator]]` rule of a pack. `docs/packs/rpc.md` explains each key."""

from graphlin.core.system.packs.rules import Rule

SERVICE = "{service}"


class GrpcGeneratorRule(Rule):
    """The names that a code generator gives to a service's server and client, with `{service}` for its name."""

    registrations: tuple[str, ...] = ()
    base_classes: tuple[str, ...] = ()
    definitions: tuple[str, ...] = ()
    clients: tuple[str, ...] = ()
    gateways: tuple[str, ...] = ()
    transcoders: tuple[str, ...] = ()
    made_by: tuple[str, ...] = ()
    interceptors: tuple[str, ...] = ()
    added_by: tuple[str, ...] = ()

    def __attrs_post_init__(self) -> None:
        generated = self.registrations + self.base_classes + self.definitions + self.clients + self.gateways
        generated += self.transcoders
        if any(SERVICE not in name for name in generated):
            raise ValueError(f'it needs {SERVICE} in each generated name, such as "{SERVICE}Stub"')
