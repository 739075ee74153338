"""A small library, its daemon and a browser tab on it."""

from contextlib import contextmanager

from tests.support.daemon import wait_for

FILES = {
    "api/orders.py": "from core.prices import total\nfrom store.rows import save\n\n\n"
    "def place(order):\n    save(order)\n    return total(order)\n",
    "api/users.py": "from store.rows import load\n\n\ndef profile(id):\n    return load(id)\n",
    "core/prices.py": "from core.tax import rate\n\n\ndef total(order):\n    return order.sum * rate()\n",
    "core/tax.py": "def rate():\n    return 1.2\n",
    "store/rows.py": "import requests\n\n\ndef save(row):\n    return row\n\n\ndef load(id):\n    return id\n",
    "tests/test_orders.py": "from api.orders import place\n\n\ndef test_place():\n    place(None)\n",
}


class Live:
    def __init__(self, project, viewer, files=FILES, fragment="open="):
        """By default every folder starts closed."""
        self.project, self.viewer = project.write(files), viewer
        self.daemon = project.start()
        viewer.open(f"{self.daemon.link()}&{fragment}")

    def edit(self, files):
        """Changes files and waits until the browser shows the result. Returns the new revision."""
        self.project.write(files)
        return self.catch_up()

    def catch_up(self):
        self.daemon.post("/api/ask/summary")
        revision = self.daemon.wait_idle()["revision"]
        self.viewer.settle(revision)
        return revision

    def wait_until_kept(self, condition):
        wait_for(lambda: condition(self.daemon.get("/api/positions")))

    @contextmanager
    def stopped(self):
        self.viewer.tolerated += ["net::ERR_"]
        self.project.run("stop")
        yield
        self.daemon = self.project.start()
        self.catch_up()
