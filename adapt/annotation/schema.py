"""The tables that hold gold. Change them by adding a migration, never by editing one."""

from sqlite_utils import Database, Migrations

ANNOTATION = Migrations("annotation")


@ANNOTATION()
def create_annotation(db: Database) -> None:
    db.execute("""
        CREATE TABLE batches (
            id INTEGER PRIMARY KEY AUTOINCREMENT,
            created INTEGER NOT NULL,
            settings TEXT NOT NULL
        )""")
    # The cascades take gold along with its post, also when a harvest finds the post deleted.
    db.execute("""
        CREATE TABLE items (
            id TEXT PRIMARY KEY,
            task TEXT NOT NULL,
            document TEXT NOT NULL,
            start INTEGER NOT NULL,
            text TEXT NOT NULL,
            post TEXT REFERENCES posts (id) ON DELETE CASCADE,
            author TEXT,
            gender TEXT,
            birth_year INTEGER,
            drawn TEXT NOT NULL,
            batch INTEGER REFERENCES batches (id) ON DELETE SET NULL,
            offered TEXT NOT NULL
        )""")
    db.execute("CREATE INDEX items_of_post ON items (post) WHERE post IS NOT NULL")
    db.execute("CREATE INDEX items_of_batch ON items (batch) WHERE batch IS NOT NULL")
    db.execute("""
        CREATE TABLE annotations (
            id INTEGER PRIMARY KEY,
            item TEXT NOT NULL REFERENCES items (id) ON DELETE CASCADE,
            annotator TEXT NOT NULL,
            state TEXT NOT NULL,
            sentences TEXT NOT NULL,
            UNIQUE (item, annotator)
        )""")
    # Of several finished annotations the earliest begun is gold, so that measuring agreement
    # with a second annotator changes nothing.
    db.execute("""
        CREATE VIEW gold AS
        SELECT items.*, annotations.sentences FROM items JOIN annotations ON annotations.id = (
            SELECT min(id) FROM annotations WHERE item = items.id AND state = 'done'
        )""")
    db.execute("""
        CREATE VIEW open_items AS
        SELECT * FROM items WHERE batch IS NOT NULL AND NOT EXISTS (
            SELECT 1 FROM annotations WHERE item = items.id AND state != 'draft'
        )""")
