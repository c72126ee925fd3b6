"""The corpus's own tables. Change them by adding a migration, never by editing one."""

from sqlite_utils import Database, Migrations

CORPUS = Migrations("corpus")


@CORPUS()
def create_corpus(db: Database) -> None:
    # `slot` is a hash of `id`. A counted row id would give back the order of posting.
    db.execute("""
        CREATE TABLE posts (
            slot INTEGER PRIMARY KEY,
            id TEXT NOT NULL UNIQUE,
            author TEXT,
            subreddit TEXT NOT NULL,
            month TEXT NOT NULL,
            age INTEGER,
            birth_year INTEGER,
            gender TEXT NOT NULL,
            words INTEGER NOT NULL,
            fingerprint INTEGER NOT NULL,
            stated_in TEXT NOT NULL,
            settled INTEGER NOT NULL,
            title TEXT NOT NULL,
            text TEXT NOT NULL
        )""")
    # Sampling and counting read this index alone, a thirtieth of the table.
    db.execute("""
        CREATE INDEX posts_without_text ON posts (
            gender, birth_year, id, author, fingerprint, words, settled,
            subreddit, month, age, stated_in
        )""")
    db.execute("CREATE TABLE tombstones (slot INTEGER PRIMARY KEY)")
    db.execute(
        "CREATE TABLE finished_dumps (digest TEXT, request TEXT, PRIMARY KEY (digest, request))"
    )
    db.execute("CREATE TABLE settings (name TEXT PRIMARY KEY, value TEXT NOT NULL)")
    db.execute("""
        CREATE TABLE runs (
            id INTEGER PRIMARY KEY,
            kind TEXT NOT NULL,
            started INTEGER NOT NULL,
            finished INTEGER NOT NULL,
            outcome TEXT NOT NULL,
            details TEXT NOT NULL
        )""")
