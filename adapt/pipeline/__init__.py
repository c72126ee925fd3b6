"""From raw text to sentences, tags and trees."""
