"""Plans what to ask the classifier, and puts its answers on the map. Imported only while `send_source` is on."""
