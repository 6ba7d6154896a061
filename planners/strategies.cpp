// The table of strategies.
