"""Sending runs to LangSmith, which is off until the user turns it on."""
