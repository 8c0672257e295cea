import pickle

import pytest
from synthetic import corpus, trained_pipeline


@pytest.fixture(params=["eawgcn_relex", "mrgcn_relex", "dbrnn_events"])
def factory(request):
    """One for each class of component. A test of what networks do is marked `each_network`."""
    return request.param


@pytest.fixture
def trained(factory):
    """Do not change it: all tests share it."""
    return trained_pipeline(factory)


@pytest.fixture
def nlp(trained):
    """A copy of `trained` to change."""
    return pickle.loads(pickle.dumps(trained))


@pytest.fixture
def gold(trained):
    return corpus(trained.vocab)
