"""What a node uses beside the state: its context, and calls to a model."""
