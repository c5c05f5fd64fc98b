"""Between Arrow columns and the Python values that users' code sees."""
