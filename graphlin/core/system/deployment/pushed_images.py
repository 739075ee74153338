"""Reads the names of the images that a repository's CI workflows, bake files and release settings publish."""

import re

from graphlin.core.facts.readers import Reader, ReaderResult
from graphlin.core.link.project import Headings

_PUSH = re.compile(
    r"\b(?:docker|podman|buildah) push (.*)"
    r"|^[ \t]*(?:images|tags|image_templates)[ \t]*[:=](.*(?:\n[ \t-]*+[\"']?[\w.-]++/.*)*)",
    re.MULTILINE,
)
_IMAGE = re.compile(r"""(?<![^\s"',=])(?:[\w.-]+/)?([a-z][\w-]*/[a-z][\w-]*)(?![^\s"',:])""")
_FILES = re.compile(r"^(\.github/workflows/[^/]+|\.gitlab-ci|\.goreleaser|\.circleci/config)\.ya?ml$|docker-bake\.hcl$")


def _read(path: str, text: str) -> ReaderResult[list[str]] | None:
    text = re.sub(r"(?<!\S)#.*", "", text)
    images = {image for found in _PUSH.findall(text) for image in _IMAGE.findall("".join(found))}
    return ReaderResult(sorted(images)) if images else None


PUSHED_IMAGES = Reader("pushed images", _FILES, _read, shape=list[str])


def pushed_products(files: Headings) -> list[str]:
    """List the pushed images' names that stand for the whole product: each starts its owner's name, or all others."""
    pushing = PUSHED_IMAGES.each(files[path] for path in files if _FILES.search(path))
    images = [image.split("/") for _, found in pushing for image in found]
    return [name for owner, name in images if owner.startswith(name) or all(it.startswith(name) for _, it in images)]
