"""Which labels look wrong, which rows to label next, and whether more data would help."""
