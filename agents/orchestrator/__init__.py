"""The orchestrator: it plans, and routes to search, analysis, reflection or the conclusion."""
