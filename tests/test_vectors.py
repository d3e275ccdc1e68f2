import bz2
import gzip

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
    space = import_vectors(str(tmp_path / name))
    assert np.array_equal(space.take(space.rows(["book/N", "read/V", "café/N"])), VALUES)


@pytest.mark.parametrize(("noun", "verb"), [("book/N", "book/V"), ("book-n", "book-v"), ("Book_NOUN", "book_VERB")])
def test_keys_may_carry_a_class(tmp_path, noun, verb):
    (tmp_path / "v").write_text(f"{noun} 1 0\n{verb} 0 1\n")
    space = import_vectors(str(tmp_path / "v"))
    assert space.take(space.rows(["book/N", "book/V", "book/J"])).tolist() == [[1, 0], [0, 1], [0, 0]]


def test_odd_keys(tmp_path):
    (tmp_path / "v").write_text("Apple 1 1\napple 2 2\nRome 3 3\nhot dog 4 4\nvitamin-a 5 5\nnan 6 6\n1984 7 7\n")
    space = import_vectors(str(tmp_path / "v"))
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
    ],
)
def test_bad_files(tmp_path, content, message):
    (tmp_path / "v").write_text(content)
    with pytest.raises(DegsemError, match=message):
        import_vectors(str(tmp_path / "v"))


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
