"""Finds the outside services that code reaches through their libraries, such as Stripe or a mail server."""
