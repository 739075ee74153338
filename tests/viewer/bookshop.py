"""A small shop in three languages, for the tests and the README's picture. It is only ever read, never run."""

BOOKSHOP = {
    "compose.yaml": """\
services:
  orders:
    build: ./orders
    environment:
      DATABASE_URL: postgresql://db/shop
      CATALOGUE_URL: http://catalogue:8080
      BROKER_HOST: events
  catalogue:
    build: ./catalogue
    environment:
      DATABASE_URL: postgres://db/shop
      CACHE_ADDR: cache:6379
  mailer:
    build: ./mailer
    environment:
      BROKER_HOST: events
  db:
    image: postgres:17
  cache:
    image: redis:8
  events:
    image: rabbitmq:4
""",
    "storefront/package.json": '{"name": "storefront", "dependencies": {"react-dom": "19", "vite": "8"}}\n',
    "storefront/src/api.ts": """\
export const listBooks = () => fetch("http://catalogue:8080/books");

export const placeOrder = (body: string) => fetch("http://orders:8000/orders", { method: "POST", body });
""",
    "storefront/src/App.tsx": """\
import { listBooks, placeOrder } from "./api";

export function App() {
  listBooks();
  return <button onClick={() => placeOrder("{}")}>Buy</button>;
}
""",
    "orders/Dockerfile": 'FROM python:3.13\nCOPY . .\nCMD ["uvicorn", "api:app"]\n',
    "orders/requirements.txt": "fastapi\nhttpx\npika\npsycopg\n",
    "orders/api.py": """\
from fastapi import FastAPI

from checkout import check_out

app = FastAPI()


@app.post("/orders")
def place_order(order: dict):
    return check_out(order)
""",
    "orders/checkout.py": """\
import os

import httpx
import pika

from storage import save_order


def check_out(order):
    book = httpx.get(f"{os.environ['CATALOGUE_URL']}/books").json()
    save_order(order["isbn"], book["price"])
    broker = pika.BlockingConnection(pika.ConnectionParameters(os.environ["BROKER_HOST"]))
    broker.channel().basic_publish(exchange="", routing_key="receipts", body=order["email"])
""",
    "orders/storage.py": """\
import os

import psycopg


def save_order(isbn, total):
    db = psycopg.connect(os.environ["DATABASE_URL"])
    db.execute(
        "INSERT INTO orders VALUES (%s, %s)",
        (isbn, total),
    )
""",
    "catalogue/Dockerfile": "FROM golang:1.25\nCOPY . .\n",
    "catalogue/go.mod": "module example.com/catalogue\n\nrequire github.com/redis/go-redis/v9 v9.7.0\n",
    "catalogue/main.go": """\
package main

import (
	"database/sql"
	"net/http"
	"os"

	"github.com/redis/go-redis/v9"
)

func listBooks(w http.ResponseWriter, r *http.Request) {
	cache := redis.NewClient(&redis.Options{Addr: os.Getenv("CACHE_ADDR")})
	cache.Get(r.Context(), "books")
	db, _ := sql.Open("postgres", os.Getenv("DATABASE_URL"))
	db.Query("SELECT isbn, title, price FROM books")
}

func main() {
	http.HandleFunc("GET /books", listBooks)
	http.ListenAndServe(":8080", nil)
}
""",
    "mailer/Dockerfile": 'FROM python:3.13\nCOPY . .\nCMD ["python", "receipts.py"]\n',
    "mailer/requirements.txt": "pika\n",
    "mailer/receipts.py": """\
import os

import pika


def send_receipt(channel, method, properties, body):
    print(body)


broker = pika.BlockingConnection(pika.ConnectionParameters(os.environ["BROKER_HOST"]))
broker.channel().basic_consume(queue="receipts", on_message_callback=send_receipt)
""",
}

PAYMENTS = """\
import httpx


def charge(amount):
    return httpx.post(
        "https://api.stripe.com/v1/charges",
        data={"amount": amount},
    )
"""

CHECKOUT_WITH_PAYMENTS = (
    BOOKSHOP["orders/checkout.py"]
    .replace("from storage", "from payments import charge\nfrom storage")
    .replace("    save_order(", '    charge(book["price"])\n    save_order(')
)
