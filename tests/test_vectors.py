import bz2
import gzip
import pickle
from itertools import product

import numpy as np
import pytest
from gensim.models import KeyedVectors, Word2Vec
from scipy import sparse

import degsem
from corpora import clause, conllu
from degsem import DegsemError
from degsem_core.base.storage import locate
from degsem_core.engine.cluster import Cluster
from degsem_core.engine.factorise import factorise
from degsem_core.engine.scratch import Scratch
from degsem_core.stages.vectors.importing import import_vectors
from oracle import VECTORS, cos

WORDS, VALUES = ["book", "read", "café"], np.array([[1, 2, 3], [0.5, -1e-3, 0], [4, 5, 6]], np.float32)
GLOVE = "".join(f"{word} {' '.join(map(str, row))}\n" for word, row in zip(WORDS, VALUES, strict=True))


def keyed():
    vectors = KeyedVectors(3)
    vectors.add_vectors(WORDS, VALUES)
    return vectors


def whole_model(path):
    model = Word2Vec([WORDS], vector_size=3, min_count=1)
    model.wv[WORDS] = VALUES
    model.save(str(path))


WRITERS = {
    "word2vec.txt": lambda path: keyed().save_word2vec_format(path),
    "word2vec.bin": lambda path: keyed().save_word2vec_format(path, binary=True),
    "word2vec.bin.gz": lambda path: keyed().save_word2vec_format(path, binary=True),
    "glove": lambda path: path.write_text(GLOVE),
    "glove-windows": lambda path: path.write_bytes(("\ufeff" + GLOVE.replace("\n", "\r\n") + "\r\n").encode()),
    "glove-bz2": lambda path: path.write_bytes(bz2.compress(GLOVE.encode())),
    "fasttext.vec.gz": lambda path: path.write_bytes(gzip.compress(("3 3\n" + GLOVE.replace("\n", " \n")).encode())),
    "gensim.kv": lambda path: keyed().save(str(path)),
    "gensim.model": whole_model,
}


@pytest.mark.parametrize("name", WRITERS)
def test_formats(tmp_path, name):
    WRITERS[name](tmp_path / name)
    space, _ = import_vectors("gensim:" * name.startswith("gensim") + str(tmp_path / name))
    assert np.array_equal(space.take(space.rows(["book/N", "read/V", "café/N"])), VALUES)


@pytest.mark.parametrize(("noun", "verb"), [("book/N", "book/V"), ("book-n", "book-v"), ("Book_NOUN", "book_VERB")])
def test_keys_may_carry_a_class(tmp_path, noun, verb):
    (tmp_path / "v").write_text(f"{noun} 1 0\n{verb} 0 1\n")
    space, _ = import_vectors(str(tmp_path / "v"))
    assert space.take(space.rows(["book/N", "book/V", "book/J"])).tolist() == [[1, 0], [0, 1], [0, 0]]


def test_odd_keys(tmp_path):
    (tmp_path / "v").write_text("Apple 1 1\napple 2 2\nRome 3 3\nhot dog 4 4\nvitamin-a 5 5\nnan 6 6\n1984 7 7\n")
    space, _ = import_vectors(str(tmp_path / "v"))
    rows = space.rows([f"{word}/N" for word in ("apple", "rome", "hot_dog", "vitamin-a", "nan", "1984")])
    assert space.take(rows)[:, 0].tolist() == [2, 3, 4, 5, 6, 7]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (GLOVE + "cut 1.0", "line 4"),
        (GLOVE + "long 1.0 2.0 3.0 4.0", "line 4"),
        ("9 3\n" + GLOVE, "promises 9"),
        (GLOVE + "x 1 nan 1", "not finite"),
        ("Some prose.", "line 1"),
        ("/m/0abc 1 2\n", "no plain words, but such as '/m/0abc'"),
        ("\xba\x16\x4f\x2f\x0c\0", r"whole fastText model\. Give the \.vec"),
        ("PK\x03\x04\0", "zip archive"),
        ("\x89HDF\0\x01", "binary, but not in word2vec's format"),
        ("3 3\nbook \0\0\0\0", "truncated"),
    ],
)
def test_bad_files(tmp_path, content, message):
    (tmp_path / "v").write_bytes(content.encode("latin-1"))
    with pytest.raises(DegsemError, match=message):
        import_vectors(str(tmp_path / "v"))


def test_a_pickle_is_loaded_only_when_asked_for_by_name(tmp_path):
    class Trap:
        def __reduce__(self):
            return (tmp_path / "sprung").mkdir, ()

    (tmp_path / "vectors.txt").write_bytes(pickle.dumps(Trap()))
    with pytest.raises(DegsemError, match=f"--vectors gensim:{tmp_path}/vectors.txt"):
        import_vectors(str(tmp_path / "vectors.txt"))
    assert not (tmp_path / "sprung").exists()


def test_keys_that_are_no_words_are_counted_and_concepts_are_words(tmp_path):
    (tmp_path / "v").write_bytes("4 2\n/c/en/book 1 2\n\xa0 3 4\npen 5 6\n".encode() + b"caf\xe9 7 8\n")
    space, skipped = import_vectors(str(tmp_path / "v"))
    assert (space.take(space.rows(["book/N", "pen/N"])).tolist(), skipped) == ([[1, 2], [5, 6]], 2)


def binary(words, values):
    records = (word.encode() + b" " + row.tobytes() + b"\n" for word, row in zip(words, values, strict=True))
    return b"%d %d\n" % values.shape + b"".join(records)


def test_a_binary_key_with_a_space_is_refused(tmp_path):
    (tmp_path / "v").write_bytes(binary(["book", "ice cream", "pen"], VALUES))
    with pytest.raises(DegsemError, match="from the key 'ice' on"):
        import_vectors(str(tmp_path / "v"))


def test_a_binary_record_may_end_where_a_buffer_does(tmp_path):
    words = ["".join(letters) for letters in product("abcdefghijklmnopqrstuvwxyz", repeat=2)]
    values = np.ones((len(words), 511), np.float32)  # records of 2,048 bytes
    words[0] += "z" * (2048 - len("676 511\n"))
    (tmp_path / "v").write_bytes(binary(words, values))
    assert len(import_vectors(str(tmp_path / "v"))[0].keys) == len(words) - 1, "all but the overlong first"


@pytest.mark.parametrize("method", ["svd", "sgns"])
def test_trained_vectors_put_like_words_together(build, tmp_path, method):
    topics = [(["cat", "dog", "fox"], "chase", ["hen", "rat"]), (["judge", "clerk", "mayor"], "sign", ["law", "form"])]
    sentences = [
        clause(subject, verb, thing) for subjects, verb, things in topics for subject in subjects for thing in things
    ]
    (tmp_path / "a.conllu").write_text(conllu(*sentences * 200))
    outputs = build(
        tmp_path / "a.conllu", tmp_path / "out", vectors__method=method, vectors__dimensions=8, vectors__sample=0
    )
    assert outputs["vectors"].facts == {"words": 13, "dimensions": 8}, "lemmas, without punctuation"
    assert set(degsem.load(tmp_path / "out").neighbors("cat/N", similar=True, top=2).lexeme) == {"dog/N", "fox/N"}


def test_the_distributed_svd_agrees_with_numpys(spark_context, tmp_path):
    random = np.random.default_rng(0)
    matrix = (random.random((60, 5)) @ random.random((5, 40))).astype(np.float32)
    blocks = [(rows, sparse.csr_array(matrix[rows])) for rows in np.split(random.permutation(60), 3)]
    found = factorise(
        cluster := Cluster(), 1, Scratch(locate(tmp_path)), cluster.spread(blocks), matrix.shape, 4, seed=0
    )
    u, s, _ = np.linalg.svd(matrix)
    np.testing.assert_allclose(np.abs(found), np.abs(u[:, :4] * s[:4] ** 0.25), atol=1e-3)


def test_imported_vectors_are_exactly_those_that_similar_uses(toy):
    found = toy.neighbors("book/N", similar=True, top=3)
    assert list(found.cosine) == pytest.approx([cos(VECTORS["book"], VECTORS[word[:-2]]) for word in found.lexeme])
