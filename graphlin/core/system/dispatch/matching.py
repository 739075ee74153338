"""Decides which handlers hear a message: those that agree with its sender on the message and the bus."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from graphlin.core.system.dispatch.findings import MessageHandler, SentMessage
from graphlin.core.system.dispatch.keys import fit, is_class
from graphlin.core.system.packs.rules import matches


class HandlerIndex:
    """All of a project's handlers, by their messages and their buses."""

    def __init__(self, findings: Sequence[SentMessage | MessageHandler] = ()) -> None:
        self._by_message: defaultdict[str, list[MessageHandler]] = defaultdict(list)
        self._by_channel: defaultdict[str, list[MessageHandler]] = defaultdict(list)
        for handler in (each for each in findings if type(each) is MessageHandler):
            self._by_channel[handler.channel[0]].append(handler)
            name = handler.message[0] if handler.message else "*"
            self._by_message[f"*{handler.channel[0]}" if "*" in name else name].append(handler)
        objects = {each.channel for each in findings if not is_class(each.channel)}
        objects -= {channel[:end] for channel in objects for end in range(len(channel))}
        self._objects = Counter(channel[:end] for channel in objects for end in range(1, len(channel)))
        self.given = [each for each in findings if type(each) is MessageHandler], objects
        """All that its answers depend on."""

    def hearing(self, sent: SentMessage) -> Iterator[tuple[MessageHandler, bool]]:
        """The handlers that a message may run, each with whether that is in doubt."""
        if sent.reaches_any and not sent.messages:
            found = [(each, bool(each.message)) for each in self._by_channel[sent.channel[0]]]
        else:
            found = [*self._of_message(sent)]
        for handler, doubtful in found:
            if self._share_a_bus(sent, handler):
                yield handler, doubtful or handler.doubtful

    def is_for_one_caller(self, sent: SentMessage, handler: MessageHandler) -> bool:
        """Whether the sender serves many emitters, as a factory's code does, and the handler listens to just one."""
        return len(handler.channel) > len(sent.channel) and self._objects[sent.channel] > 1

    def _of_message(self, sent: SentMessage) -> Iterator[tuple[MessageHandler, bool]]:
        """The handlers of a message, and those of its channel that hear every message or a pattern like `order.*`."""
        for key in sent.messages:
            handlers = [each for each in self._by_message[key[0]] if fit(key, each.message)]
            # A `Saved<T>` of an unknown `T` is only one of the kinds that are handled.
            kinds = {each.message for each in handlers if len(each.message) > len(key)}
            yield from ((each, len(kinds) > 1 and each.message in kinds) for each in handlers)
        for each in self._by_message[f"*{sent.channel[0]}"] if sent.channel else ():
            # With no name to agree on, an emitter's class alone would join all its objects.
            is_one_object = not (is_class(sent.channel) or is_class(each.channel))
            if any(matches(key[0], each.message) for key in sent.messages) if each.message else is_one_object:
                yield each, False

    def _share_a_bus(self, sent: SentMessage, handler: MessageHandler) -> bool:
        return fit(sent.channel, handler.channel) and not (self._is_one_of_many(sent) or self._is_one_of_many(handler))

    def _is_one_of_many(self, use: SentMessage | MessageHandler) -> bool:
        """Whether code has an unknown one of a class's several objects. The class's own methods serve them all."""
        if not is_class(use.channel) or self._objects[use.channel] < 2:
            return False
        return not use.origin.owner.startswith(f"function:{use.channel[-1].removeprefix('class:')}.")
