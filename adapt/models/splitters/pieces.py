"""The compiled loops that cut a page into pieces, describe each, and hash their features.

A piece is a run of non-space characters, or part of one where a space may be missing
(`early.` and `He` in `early.He`). A sentence can end only where a piece does.
"""

import numpy as np
from numba import njit
from numpy.typing import NDArray

from adapt.models.splitters.characters import (
    CLOSER,
    DIGIT,
    EMOJI,
    KIND,
    KIND_BITS,
    LOWER,
    NEWLINE,
    OTHER,
    SPACE,
    STOP,
    UPPER,
)

# A stretch is a run of pieces up to a closing mark or the end of a line.
TRAITS = (
    "end",  # the offset after the piece
    "word",  # from its first letter or digit to its last: lower case, no apostrophes, 0 for digits
    "suffix",  # the word's last three characters
    "length",  # of the word, up to 6
    "shape",  # the word's kinds of character, without repeats
    "case",  # how the word is capitalised, or that it is "I", a number, an emoji or missing
    "lead",  # the marks before the word
    "trail",  # the marks after the word
    "mark",  # the kind of those: none, full stop, ellipsis, comma...
    "gap",  # what follows: nothing, a space, a line break or a blank line
    "since",  # how many pieces of its stretch end here, roughly
    "until",  # how many are still to come, roughly
    "opener",  # the first word of its stretch
    "closer",  # the mark and gap that end its stretch
    "open",  # whether it ends inside brackets or quotation marks
    "column",  # how far along its line it ends, roughly
    "caps",  # whether all words of its stretch so far begin with a capital or a digit
    "style",  # how long the stretches of its paragraph are, roughly
)
(
    END, WORD, SUFFIX, LENGTH, SHAPE, CASE, LEAD, TRAIL, MARK, GAP,
    SINCE, UNTIL, OPENER, ENDING, OPEN, COLUMN, CAPS, STYLE,
) = range(len(TRAITS))  # fmt: skip
GLUED, SPACED, LINE, PARAGRAPH = range(4)
# Further cases and marks, numbered on from the kinds of character.
CAPITALS, PRONOUN_I = 12, 13
ELLIPSIS, EXCLAIMED, CLOSED = 12, 13, 16  # CLOSED is added when a quote or bracket follows

_DOT, _DOTS, _SLASH, _AT, _I, _APOSTROPHE, _QUOTE, _OPENING, _CLOSING = map(ord, ".…/@i'\"()")
_MIX = np.uint64(0x9E3779B97F4A7C15)
_ROUGHLY = np.searchsorted([1, 2, 3, 4, 6, 9, 13, 19, 28, 45, 70], np.arange(100))


@njit(nogil=True)
def _mixed(state: int, value: int) -> int:
    """Saved models depend on this never changing."""
    return np.int64((np.uint64(state * 0x10001 + value + 1) * _MIX) >> np.uint64(32))


@njit(nogil=True)
def _piece_end(text: NDArray, start: int) -> int:
    """Stops early before a letter that follows a closing mark, except in a link or `e.g.`."""
    letters, marks, address = 0, 0, False
    end = start
    while text[end] & KIND > SPACE:
        kind, plain = text[end] & KIND, text[end] >> KIND_BITS
        if kind >= LOWER:
            if marks > 1 and not address and text[end + 1] >> KIND_BITS != _DOT:
                break
            letters, marks = letters + 1, 0
        elif kind in (STOP, EMOJI):
            marks += 1 + (letters > 1 or plain != _DOT)
            letters = 0
        elif kind != CLOSER:
            address |= plain in (_SLASH, _AT)
            marks = 0
        end += 1
    return end


@njit(nogil=True)
def _spell(text: NDArray, start: int, end: int, piece: NDArray) -> None:
    """Fills in the traits that a piece has by itself."""
    first, last = start, end
    while first < end and text[first] & KIND < DIGIT:
        first += 1
    while last > first and text[last - 1] & KIND < DIGIT:
        last -= 1
    word = suffix = shape = lead = trail = mark = previous = capitals = 0
    for at in range(first, last):
        kind, plain = text[at] & KIND, np.int64(text[at] >> KIND_BITS)
        if plain != _APOSTROPHE:
            word = (word * 0x1003F + plain) & 0xFFFFFFFF
            suffix = (suffix << 8 | plain & 0xFF) & 0xFFFFFF
        look = np.int64(kind) if kind >= DIGIT else plain
        if look != previous:
            shape, previous = _mixed(shape, look), look
        capitals += kind == UPPER
    for at in range(start, min(first, start + 2)):
        lead = _mixed(lead, np.int64(text[at]))
    case = np.int64(text[first if first < end else start] & KIND)
    if first == end:
        last, case = start, EMOJI if case == EMOJI else OTHER
    elif case == UPPER and text[first] >> KIND_BITS == _I and text[first + 1] & KIND < DIGIT:
        case = PRONOUN_I
    elif case == UPPER and capitals > 1 and text[last - 1] & KIND == UPPER:
        case = CAPITALS
    for at in range(last, end):
        kind, plain = text[at] & KIND, text[at] >> KIND_BITS
        repeats = at > last and text[at] == text[at - 1]
        if not repeats or (kind != EMOJI and (at < last + 2 or text[at] != text[at - 2])):
            trail = _mixed(trail, np.int64(plain))
        if kind == CLOSER:
            mark |= CLOSED
        elif plain == _DOTS or (plain == _DOT and repeats):
            mark = ELLIPSIS
        else:
            mark = EXCLAIMED if kind == STOP and plain != _DOT else np.int64(kind)
    piece[END], piece[WORD], piece[SUFFIX] = end, word if first < end else trail, suffix
    piece[LENGTH], piece[SHAPE], piece[CASE] = min(last - first, 6), shape, case
    piece[LEAD], piece[TRAIL], piece[MARK] = lead, trail, mark


@njit(nogil=True)
def _ends_stretch(piece: NDArray) -> bool:
    mark = piece[MARK] % CLOSED
    return piece[GAP] >= LINE or mark == STOP or mark >= ELLIPSIS


@njit(nogil=True, cache=True)
def find_pieces(text: NDArray, pieces: NDArray) -> int:
    """Fills a row of traits for each piece of a page, and returns their number."""
    count = at = line = stretch = paragraph = stretches = brackets = quoted = 0
    while at < len(text):
        start, newlines = at, 0
        while at < len(text) and text[at] & KIND <= SPACE:
            if text[at] & KIND == NEWLINE:
                newlines, line = newlines + 1, at + 1
            at += 1
        if count:
            before = pieces[count - 1]
            before[GAP] = min(SPACED + newlines, PARAGRAPH) if at > start else GLUED
            if _ends_stretch(before):
                caps = 1
                for index in range(stretch, count):
                    piece = pieces[index]
                    caps &= piece[CASE] != LOWER
                    piece[SINCE] = _ROUGHLY[min(index - stretch + 1, 99)]
                    piece[UNTIL] = _ROUGHLY[min(count - index, 99)]
                    piece[OPENER], piece[CAPS] = pieces[stretch, WORD], caps
                    piece[ENDING] = before[MARK] * 4 + before[GAP]
                stretch, stretches = count, stretches + 1
            if newlines > 1:
                for index in range(paragraph, count):
                    pieces[index, STYLE] = _ROUGHLY[min((count - paragraph) // stretches, 99)]
                paragraph, stretches, brackets, quoted = count, 0, 0, 0
        if at < len(text):
            start, at = at, _piece_end(text, at)
            piece = pieces[count]
            _spell(text, start, at, piece)
            for inside in range(start, at if piece[LEAD] or piece[TRAIL] else start):
                plain = text[inside] >> KIND_BITS
                if plain in (_OPENING, _CLOSING):
                    brackets = plain == _OPENING and piece[LENGTH] > 0
                elif plain == _QUOTE:
                    quoted = inside < at - 1 and text[inside + 1] & KIND >= DIGIT
            piece[OPEN], piece[COLUMN] = brackets + 2 * quoted, min((at - line) // 15, 9)
            count += 1
    return count


@njit(nogil=True, cache=True)
def hash_features(pieces: NDArray, chosen: NDArray, parts: NDArray, features: NDArray) -> None:
    """Fills a row for each chosen piece. A part is (feature, offset of a piece, trait).

    Nothing is seen across a blank line, so a paragraph is split alike wherever it stands.
    """
    for row, index in enumerate(chosen):
        first = last = index
        while first > max(index - 4, 0) and pieces[first - 1, GAP] != PARAGRAPH:
            first -= 1
        while last < index + 4 and pieces[last, GAP] != PARAGRAPH:
            last += 1
        state = 0
        for part in range(len(parts)):
            column, other = parts[part, 0], index + parts[part, 1]
            if part == 0 or parts[part - 1, 0] != column:
                state = column
            value = np.int64(pieces[other, parts[part, 2]]) if first <= other <= last else -1
            state = _mixed(state, value)
            features[row, column] = state
