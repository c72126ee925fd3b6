"""Ways of saying "I am under 18" that give no age, and so are no token."""

import re

_SIGN = re.compile(
    r"""
    i(?<![a-z]i) (?: '?m | [ ]am | 'll | [ ]will | (?=[ ]turn(?:ed)?[ ]|[ ][(\[]) )
    (?: [ ] (?:still|only|just|currently|now|also) )? [ ] [(\[]?
    (?: (?P<said> a[ ]minor (?![ ](?!and|so|but|in|with|who|i\b)[a-z])
          | (?:an[ ])? under-?[ ]?aged?
          | (?: under | not (?:[ ]yet|[ ]even)? ) [ ] (?:18|eighteen)
          | turned[ ]1[0-7][ ] (?: last[ ](?!year) | this[ ] | yesterday | today | recently ) [a-z]*
          | (?: almost | nearly | turn | (?:be[ ])?turning | be | (?:about|going)[ ]to[ ](?:be|turn)
              | gonna[ ](?:be|turn) )
            [ ] (?: 1[3-8][fm]? | (?:thir|four|fif|six|seven|eigh)teen )
            (?! [ ]? (?:%|min|hour|hr|week|month|day|mile|lb|pound|kg|k\b) | [.,:][0-9]
              | [ ]years[ ](?!old) )
        )
      | in[ ] (?: (?:middle|high)[ ]?school | (?:the[ ])? (?:[6-9]|1[012])th[ ]grade
                | (?:grade|year)[ ](?:[7-9]|1[012]) )
      | an?[ ] (?: (?:freshman|sophomore|junior|senior) [ ](?:in|at)[ ] (?:high[ ]?school|hs)
                 | (?:high|middle)[ ]?school (?:er|[ ](?:freshman|sophomore|junior|senior|student))
                 | teen(?:ager|age[ ](?:girl|boy))? )
    ) \b
    """,
    re.VERBOSE,
)


def signs_of_a_minor(text: str) -> tuple[bool, bool]:
    """Whether a folded text says that its author is under 18, and whether it hints at it.

    "I turn 18 in May" says so. "I'm in high school" is a hint, which a stated age outweighs.
    """
    signs = [match["said"] for match in _SIGN.finditer(text)]
    return any(signs), bool(signs)
