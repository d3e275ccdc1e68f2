"""Hard limits on input, set well above what real corpora hold. docs/corpora.md lists them."""

RECORD_BYTES = 64 << 20  # one line, parsed sentence, wiki page or BNC text
SENTENCE_TOKENS = 1000
PARTICIPANTS = 12
XML_DEPTH = 200
PASSAGE_CHARACTERS = 5000  # longer paragraphs reach the parser in pieces
QUERY_WORDS = 500
