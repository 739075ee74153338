"""Finds the screens of browser and mobile apps that have URLs of their own."""
