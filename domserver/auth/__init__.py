"""Who is asking: accounts, sessions, tokens and roles."""
