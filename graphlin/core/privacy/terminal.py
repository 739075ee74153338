"""Makes text from a repository safe to print."""

_CONTROLS = [*range(0x20), *range(0x7F, 0xA0)]
_DIRECTION_AND_BREAKS = [0x061C, 0x200E, 0x200F, *range(0x2028, 0x202F), *range(0x2066, 0x206A)]
_SURROGATES = range(0xD800, 0xE000)
_ESCAPES = {code: ascii(chr(code))[1:-1] for code in (*_CONTROLS, *_DIRECTION_AND_BREAKS, *_SURROGATES)}
del _ESCAPES[ord("\t")]


def terminal_text(text: str) -> str:
    """Escape whatever a terminal would act on, newlines included, so that the text prints as one harmless line."""
    return text.translate(_ESCAPES)
