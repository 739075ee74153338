"""What the demo's agent does, scene by scene, and what the viewer says meanwhile."""

from collections.abc import Callable

from graphlin.cli.demo import shop
from graphlin.cli.demo.agent import ScriptedAgent

OPENING = "A scripted agent is about to build a bookshop in an empty folder."
CLOSING = "Your turn: click an arrow for its evidence, double-click a service, or drag the slider to replay."


def _catalogue(agent: ScriptedAgent) -> None:
    agent.write("catalogue/go.mod", "module example.com/catalogue\n", 0.2)
    agent.write("compose.yaml", shop.compose("db"), 0.4)
    agent.write("catalogue/main.go", shop.CATALOGUE, 1.2)


def _storefront(agent: ScriptedAgent) -> None:
    agent.write("storefront/package.json", shop.STOREFRONT_MANIFEST, 0.2)
    agent.write("storefront/src/api.ts", shop.STOREFRONT_API)
    agent.write("storefront/src/App.tsx", shop.STOREFRONT, 0.4)


def _orders(agent: ScriptedAgent) -> None:
    agent.write("orders/Dockerfile", shop.dockerfile('["uvicorn", "api:app"]'), 0.2)
    agent.write("compose.yaml", shop.compose("orders"), 0.2)
    agent.write("orders/api.py", shop.ORDERS_API, 0.4)
    with agent.subagent("Explore") as helper:
        helper.read("catalogue/main.go")
        agent.write("orders/checkout.py", shop.CHECKOUT)
        helper.read("storefront/src/api.ts")
    agent.write("storefront/src/api.ts", shop.STOREFRONT_API_WITH_ORDERS)


def _payments(agent: ScriptedAgent) -> None:
    agent.write("orders/payments.py", shop.PAYMENTS)
    agent.write("orders/checkout.py", shop.checkout_calling("charge"), 0.4)


def _events(agent: ScriptedAgent) -> None:
    agent.write("mailer/Dockerfile", shop.dockerfile('["python", "receipts.py"]'), 0.2)
    agent.write("compose.yaml", shop.compose("mailer"), 0.2)
    agent.write("orders/announcements.py", shop.ANNOUNCEMENTS)
    agent.write("orders/checkout.py", shop.checkout_calling("charge", "announce"), 0.4)
    agent.write("mailer/receipts.py", shop.MAILER)


def _ledger(agent: ScriptedAgent) -> None:
    agent.write("orders/accounts.py", shop.ACCOUNTS)
    agent.write("orders/checkout.py", shop.checkout_calling("charge", "announce", "book_sale"), 0.4)


def _second_thoughts(agent: ScriptedAgent) -> None:
    agent.write("orders/accounts.py", shop.ACCOUNTS_WITH_BALANCE, 1.2)


def _shortcut(agent: ScriptedAgent) -> None:
    agent.write("graphlin.toml", shop.RULES, 0.2)
    agent.write("mailer/totals.py", shop.SHORTCUT)


def _amends(agent: ScriptedAgent) -> None:
    agent.read("mailer/totals.py")
    agent.remove("mailer/totals.py")


SCENES: tuple[tuple[str, Callable[[ScriptedAgent], None]], ...] = (
    ("The agent writes a catalogue in Go. Its SQL becomes an arrow as the file is saved.", _catalogue),
    ("A React storefront. Its fetch is matched to the Go route.", _storefront),
    ("Orders, in Python. A subagent looks around, and the map shows where each one is.", _orders),
    ("One new line calls a payment provider, and the map gains an outside dependency.", _payments),
    ("The parser has never heard of this messaging library. The classifier's arrows are violet.", _events),
    ("Another unknown library turns out to be a store. Support is middling, so it is drawn dashed.", _ledger),
    ("That file changes. Its claim goes stale at once, until the classifier has looked again.", _second_thoughts),
    ("A shortcut: the mailer reads the database, which graphlin.toml forbids.", _shortcut),
    ("The agent takes the shortcut out again.", _amends),
)
