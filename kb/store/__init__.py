"""The SQLite file: its schema, the inputs that it keeps, and the rows made from them."""
