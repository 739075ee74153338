"""The bookshop that the demo's agent writes. It is only ever parsed. `postbox` and `tallybook` are made up."""

_SERVICES = {
    "catalogue": "build: ./catalogue\n    environment:\n      DATABASE_URL: postgres://db/shop\n",
    "db": "image: postgres:17\n",
    "orders": """build: ./orders
    environment:
      DATABASE_URL: postgres://db/shop
      CATALOGUE_URL: http://catalogue:8080
""",
    "events": "image: rabbitmq:4\n",
    "mailer": "build: ./mailer\n    environment:\n      EVENTS_URL: amqp://events\n",
}


def compose(last: str) -> str:
    """Give the bookshop's compose file as it stands once this service has been added."""
    names = list(_SERVICES)[: list(_SERVICES).index(last) + 1]
    text = "services:\n" + "".join(f"  {name}:\n    {_SERVICES[name]}" for name in names)
    return text.replace("8080\n", "8080\n      EVENTS_URL: amqp://events\n") if "events" in names else text


def dockerfile(command: str) -> str:
    return f"FROM python:3.13\nCOPY . .\nCMD {command}\n"


RULES = """\
[[forbid]]
from = "service:mailer"
to = "datastore:db"
reason = "The mailer learns of orders through events"
"""

CATALOGUE = """\
package main

import (
	"database/sql"
	"net/http"
	"os"
)

func listBooks(w http.ResponseWriter, r *http.Request) {
	db, _ := sql.Open("postgres", os.Getenv("DATABASE_URL"))
	db.Query("SELECT isbn, title, price FROM books")
}

func main() {
	http.HandleFunc("GET /books", listBooks)
	http.ListenAndServe(":8080", nil)
}
"""

STOREFRONT_MANIFEST = '{"name": "storefront", "dependencies": {"react-dom": "19", "vite": "8"}}\n'

STOREFRONT = """\
import { listBooks } from "./api";

export function App() {
  return <button onClick={() => listBooks()}>Browse</button>;
}
"""

STOREFRONT_API = 'export const listBooks = () => fetch("http://catalogue:8080/books");\n'

STOREFRONT_API_WITH_ORDERS = f"""{STOREFRONT_API}
export const placeOrder = (body: string) => fetch("http://orders:8000/orders", {{ method: "POST", body }});
"""

ORDERS_API = """\
from fastapi import FastAPI

from checkout import check_out

app = FastAPI()


@app.post("/orders")
def place_order(order: dict):
    return check_out(order)
"""

CHECKOUT = """\
import os

import httpx
import psycopg


def check_out(order):
    book = httpx.get(f"{os.environ['CATALOGUE_URL']}/books").json()
    db = psycopg.connect(os.environ["DATABASE_URL"])
    db.execute("INSERT INTO orders VALUES (%s, %s)", (order["isbn"], book["price"]))
"""

PAYMENTS = """\
import httpx


def charge(amount):
    return httpx.post("https://api.stripe.com/v1/charges", data={"amount": amount})
"""

ANNOUNCEMENTS = """\
import os

from postbox import Broker

broker = Broker(os.environ["EVENTS_URL"])


def announce(order):
    broker.emit("order.placed", order)
"""

ACCOUNTS = """\
import tallybook

ledger = tallybook.open_ledger("sales")


def book_sale(amount):
    ledger.transfer("customers", "revenue", amount)
"""

ACCOUNTS_WITH_BALANCE = ACCOUNTS + '    return ledger.balance("revenue")\n'

MAILER = """\
import os

from postbox import Broker

inbox = Broker(os.environ["EVENTS_URL"])


@inbox.subscribe("order.placed")
def send_receipt(order):
    print("Thank you for", order["isbn"])
"""

SHORTCUT = """\
import psycopg


def total_of(isbn):
    db = psycopg.connect("postgres://db/shop")
    return db.execute("SELECT total FROM orders WHERE isbn = %s", (isbn,))
"""


def checkout_calling(*steps: str) -> str:
    """Give the source of `check_out`, which calls these of `charge`, `announce` and `book_sale`."""
    homes = {"charge": "payments", "announce": "announcements", "book_sale": "accounts"}
    imports = "".join(f"from {homes[step]} import {step}\n" for step in steps)
    calls = "".join(f"    {step}(order)\n" if step == "announce" else f'    {step}(book["price"])\n' for step in steps)
    return CHECKOUT.replace("import psycopg\n", f"import psycopg\n\n{imports}") + calls
