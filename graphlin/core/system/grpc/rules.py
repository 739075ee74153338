"""The `[[grpc.generator]]` rule of a pack. `docs/packs/routes.md` explains each key."""

from attrs import frozen

SERVICE = "{service}"


@frozen
class GrpcGeneratorRule:
    """The names that a code generator gives to a service's server and client, with `{service}` for its name."""

    registrations: tuple[str, ...] = ()
    base_classes: tuple[str, ...] = ()
    definitions: tuple[str, ...] = ()
    clients: tuple[str, ...] = ()
    gateways: tuple[str, ...] = ()
    added_by: tuple[str, ...] = ()

    def __attrs_post_init__(self) -> None:
        if any(
            SERVICE not in name
            for name in self.registrations + self.base_classes + self.definitions + self.clients + self.gateways
        ):
            raise ValueError(f'it needs {SERVICE} in each generated name, such as "{SERVICE}Stub"')
