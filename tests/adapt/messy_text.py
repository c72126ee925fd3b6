"""Random text made of the things that trouble tokenizers and splitters."""

from hypothesis import strategies as st

_SCRAPS = [
    *("I", "He", "she", "left", "dont", "can't", "it’s", "etc.", "Dr.", "U.S.", "21M", "3.5", "İ"),
    *("https://example.org/a", "www.", "a@b.org", "TL;DR", "---", "&amp;", "\ud83d", "\0", "好"),
    *".?!…,:;\"'“”()[]*-_/\\>#",
    *("🙂", "👍🏽", "❤️", "\u200d", "\u200b", "\u0301"),
    *(" ", " ", " ", " ", "\n", "\n", "\n\n", "\r\n", "\r", "\t", "\xa0", "\x1c", "\u2028"),
]
messy_text = st.lists(st.sampled_from(_SCRAPS), max_size=40).map("".join)
