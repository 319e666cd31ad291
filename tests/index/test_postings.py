from collections import Counter

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from xinhu.index.postings import Postings

TERMS = [0, 1, 7, 2**31, 2**32 - 1]
batches = st.lists(st.lists(st.lists(st.sampled_from(TERMS), max_size=12), min_size=1, max_size=6), max_size=12)


@given(batches)
def test_any_order_of_appends_gives_the_counts_of_a_plain_tally(batches):
    postings, passages = Postings(), []
    for batch in batches:
        terms = np.array([term for passage in batch for term in passage], np.uint32)
        postings.add(len(passages), np.array([len(passage) for passage in batch]), terms)
        postings.seal()
        passages += batch
    matches = postings.match(np.array(TERMS, np.uint32), budget=10**6)
    found = {
        (TERMS[term], passage): count
        for term, passage, count in zip(matches.term, matches.passage, matches.count, strict=True)
    }
    assert found == Counter((term, number) for number, passage in enumerate(passages) for term in passage)


def test_the_commonest_terms_are_left_out_when_the_budget_is_spent():
    postings = Postings()
    postings.add(0, np.array([3, 2, 2, 1]), np.array([1, 2, 3, 1, 2, 1, 2, 1], np.uint32))
    postings.seal()
    assert postings.match(np.array([1, 2, 3], np.uint32), budget=2).used.tolist() == [False, True, True]
