import numpy as np
import polars as pl
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse

from fullcycle.inputs.terms import Terms

KNOWN = ["the cat sat", "the dog sat", "今天天气很好", "明天天气不好"] * 2
TERMS = Terms.fit(pl.DataFrame({"text": KNOWN}))


def vectors(texts):
    found = TERMS(pl.DataFrame({"text": texts}, schema={"text": pl.String}))
    return sparse.csr_matrix(found[:3], (len(texts), found.width)).toarray()


@given(st.lists(st.none() | st.text() | st.sampled_from(KNOWN), min_size=1, max_size=5))
def test_a_text_is_encoded_alone_as_in_any_batch(texts):
    np.testing.assert_allclose(vectors(texts), np.vstack([vectors([text]) for text in texts]))


def test_case_and_spacing_do_not_matter():
    np.testing.assert_array_equal(vectors(["The  CAT sat "]), vectors(["the cat sat"]))


def test_text_without_word_breaks_is_near_its_like():
    query, alike, unlike = vectors(["很好", "今天天气很好", "明天天气不好"])
    assert query @ alike > 2 * query @ unlike
