"""From the posts of a source to pseudonymised rows, with every drop counted."""
