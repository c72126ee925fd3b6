"""The tables that hold gold. Change them by adding a migration, never by editing one."""

from sqlite_utils import Database, Migrations

from harvester.corpus import schema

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


@ANNOTATION()
def follow_outside_documents(db: Database) -> None:
    schema.link_gold(db)


@ANNOTATION()
def keep_versions(db: Database) -> None:
    db.execute("ALTER TABLE items ADD COLUMN age INTEGER")
    db.execute("UPDATE items SET age = (SELECT age FROM posts WHERE id = post)")
    # Rows are only ever added. One that met a conflict is set `aside`: "open", later "settled".
    # `since` is the version with which its annotator finished the item, where this one corrects it.
    db.execute("""
        CREATE TABLE versions (
            id INTEGER PRIMARY KEY AUTOINCREMENT,
            item TEXT NOT NULL REFERENCES items (id) ON DELETE CASCADE,
            annotator TEXT NOT NULL,
            name TEXT NOT NULL,
            base TEXT,
            state TEXT NOT NULL,
            work TEXT NOT NULL,
            checked TEXT NOT NULL DEFAULT '[]',
            origin TEXT NOT NULL DEFAULT '',
            saved INTEGER,
            aside TEXT,
            since INTEGER
        )""")
    db.execute("CREATE INDEX versions_of_item ON versions (item, annotator)")
    # The order of finishing was not kept. With the ids, whatever was the gold stays the gold.
    db.execute("""
        INSERT INTO versions (id, item, annotator, name, state, work)
        SELECT id, item, annotator, id, state, sentences FROM annotations""")
    for dropped in ("VIEW gold", "VIEW open_items", "VIEW annotated_posts", "TABLE annotations"):
        db.execute(f"DROP {dropped}")
    # Retention spares these.
    db.execute("""
        CREATE VIEW annotated_posts AS SELECT post FROM items JOIN versions ON item = items.id
        WHERE post IS NOT NULL AND state != 'skipped'""")
    # Each annotator's last word on an item. A draft on top of it does not change it.
    db.execute("""
        CREATE VIEW verdicts AS
        SELECT * FROM versions AS this WHERE state IN ('done', 'skipped') AND id = (
            SELECT max(id) FROM versions
            WHERE item = this.item AND annotator = this.annotator
            AND state != 'draft' AND aside IS NULL
        )""")
    db.execute("""
        CREATE VIEW finished AS
        SELECT items.*, annotator, work FROM items JOIN versions ON versions.id = (
            SELECT id FROM verdicts WHERE item = items.id AND state = 'done'
            ORDER BY coalesce(since, id) LIMIT 1
        )""")
    # Questions are not drawn evenly, so their answers must never be scored as a random sample.
    db.execute("CREATE VIEW gold AS SELECT * FROM finished WHERE drawn != 'question'")
    db.execute("""
        CREATE VIEW open_items AS
        SELECT * FROM items
        WHERE batch IS NOT NULL AND NOT EXISTS (SELECT 1 FROM verdicts WHERE item = items.id)""")


@ANNOTATION()
def create_questions(db: Database) -> None:
    db.execute("""
        CREATE TABLE rounds (
            id INTEGER PRIMARY KEY AUTOINCREMENT,
            purpose TEXT NOT NULL,
            task TEXT NOT NULL,
            reason TEXT NOT NULL,
            population TEXT NOT NULL,
            details TEXT NOT NULL,
            asked INTEGER NOT NULL,
            created INTEGER NOT NULL,
            closed INTEGER
        )""")
    # A writer is a number within the round, so no name is left here when its owner is erased.
    db.execute("""
        CREATE TABLE round_documents (
            round INTEGER NOT NULL REFERENCES rounds (id) ON DELETE CASCADE,
            post TEXT REFERENCES posts (id) ON DELETE CASCADE,
            writer INTEGER NOT NULL,
            gender TEXT,
            birth_year INTEGER,
            age INTEGER,
            size INTEGER NOT NULL,
            totals TEXT NOT NULL
        )""")
    db.execute("CREATE INDEX documents_of_round ON round_documents (round)")
    db.execute("CREATE INDEX round_documents_of_post ON round_documents (post)")
    # A question's text and author are a row of `items`, and its answers are `versions`.
    db.execute("""
        CREATE TABLE questions (
            item TEXT PRIMARY KEY REFERENCES items (id) ON DELETE CASCADE,
            round INTEGER NOT NULL REFERENCES rounds (id),
            writer INTEGER NOT NULL,
            question TEXT NOT NULL
        )""")
    db.execute("CREATE INDEX questions_of_round ON questions (round)")
