"""What a post says about people: demographic tokens, its author, and names."""
