"""Research on a server, which keeps the threads. Nothing here imports the graph."""
