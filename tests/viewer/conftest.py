from tests.support.browser import chromium, viewer

__all__ = ["chromium", "viewer"]
