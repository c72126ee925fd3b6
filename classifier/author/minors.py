"""Ways of saying "I am under 18" that the grammar does not read as a present age.

They are matched generously: a false alarm costs one post, and a miss stores a child's.
"""

import re

_I_AM = r"(?:i'?m|i[ ]am|we're|we[ ]are)"
_ADVERBS = r"(?:[ ](?:still|only|just|now|also|both|[a-z]{3,10}ly)){0,2}"
_TEEN = r"(?:1[0-7]|twelve|(?:thir|four|fif|six|seven)teen)"
_UP_TO_18 = r"""(?: 1[3-8][ ]?[fm]? | (?:thir|four|fif|six|seven|eigh)teen ) \b
    (?! [ ]? (?:%|min|hour|hr|week|month|day|mile|lb|pound|kg|k\b) | [.,:][0-9]
      | [ ]years[ ](?!old) )"""
_MONTH = "january|february|march|april|may|june|july|august|september|october|november|december"
_AHEAD = rf"""(?: soon | tomorrow | next[ ](?:week|month|year|[a-z]+day|{_MONTH})
    | in[ ] (?: {_MONTH} | (?:[a-z0-9]+[ ]){{1,3}} (?:day|week|month)s? ) )"""
_HIGH_SCHOOL = r"(?:high[ -]?school|hs)"

_SIGN = re.compile(
    rf"""
    (?=[abimtuw]) (?<![a-z']) (?<!like[ ]) (?<!as[ ]if[ ]) (?:
      (?P<said>
        {_I_AM} {_ADVERBS} [ ]?[(\[]? (?:
            (?:a[ ])? minors? (?![ ](?!and|so|but|in|with|who|i\b)[a-z])
          | (?:an[ ])? under-?[ ]?aged?
          | (?: under | not (?:[ ]yet|[ ]even|[ ]quite)? ) [ ] (?:18|eighteen)
          | (?: almost | nearly | basically | turning | (?:about|going)[ ]to[ ](?:be|turn)
              | gonna[ ](?:be|turn) ) [ ] {_UP_TO_18}
          | (?:18|eighteen) [ ]?[fm]? [ ] {_AHEAD}
          | like[ ] {_TEEN} (?=[,.!]|$|[ ](?:and|so|but|lol)\b)
          | {_TEEN} (?: \.5[ ]?[fm]? (?![ ][a-z]) | [ ]years[ ](?:young|and[ ][a-z0-9]+[ ]months) )
          | in[ ] (?: middle[ ]?school | (?:the[ ])? (?:[6-9]|10|six|seven|eigh|nin|ten)th[ ]grade
                    | (?:grade|year)[ ](?:[7-9]|10)(?![ ]of) )
          | an?[ ] (?: (?:freshman|sophomore) [ ](?:in|at)[ ] {_HIGH_SCHOOL}
                     | {_HIGH_SCHOOL}[ ](?:freshman|sophomore) | middle[ ]?schooler )
        )
      | i (?: 'll | [ ]will | [ ]won'?t | [ ]don'?t )? {_ADVERBS} [ ]
          (?: (?:be[ ])?turning | turn | be ) [ ] {_UP_TO_18}
      | (?: until | till? | when ) [ ] i'?m [ ] {_UP_TO_18}
      | i {_ADVERBS} [ ] (?:
            turned[ ]{_TEEN}[ ] (?:last[ ](?!year)|this[ ]|yesterday|today|recently) [a-z]*
          | (?<=just[ ]) had[ ]my[ ]1[0-7]th[ ]b(?:irth)?day )
      | my[ ]1[3-8]th[ ]b(?:irth)?day[ ]is[ ](?:in|on|next|this|today|tomorrow|soon|coming)
      | (?: i | me | my ) [ ]?[(\[] (?:[fm][ ,/]{{1,2}})? (?:
            (?: almost | nearly | turning | soon[ -]to[ -]be ) [ ] {_UP_TO_18}
          | 18 [ ]?[fm]? ,?[ ] {_AHEAD} | 1[0-7]\.5[ ]?[fm]? )
      | (?: as[ ]a[ ]minor | being[ ](?:a[ ]minor|{_TEEN}) ) ,?[ ]i (?![ ](?:was|had|[a-z]+ed)\b)
      )
    | {_I_AM} {_ADVERBS} [ ] (?:
          (?:in[ ])? (?:my|our)[ ][a-z]+[ ]year[ ](?:of|in)[ ] {_HIGH_SCHOOL}
        | in[ ] (?: {_HIGH_SCHOOL} | (?:the[ ])?1[12]th[ ]grade | (?:grade|year)[ ]1[12](?![ ]of) )
        | (?:an?[ ])? (?: (?:junior|senior)s? [ ](?:in|at)[ ] {_HIGH_SCHOOL}
                        | {_HIGH_SCHOOL} (?:er|[ ](?:junior|senior|student))s? )
        | (?:an?[ ]teen(?:ager|age[ ](?:girl|boy))?|teen(?:ager)?s) (?![ ](?:mom|mum|dad|parent))
      )
    ) \b
    """,
    re.VERBOSE,
)


def signs_of_a_minor(text: str) -> tuple[bool, bool]:
    """Whether a folded text says that its author is under 18, and whether it says under 20.

    >>> signs_of_a_minor("i turn 18 in may"), signs_of_a_minor("i'm in high school")
    ((True, True), (False, True))
    """
    signs = [match["said"] for match in _SIGN.finditer(text)]
    return any(signs), bool(signs)
