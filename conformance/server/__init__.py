"""The session rules, checked against any server. Each module of checks yields those that suit a room."""
