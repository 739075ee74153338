"""Tables, the stores that hold them, and the code that reads or writes them."""
