import os
import random

import pytest


@pytest.fixture
def stress():
    """Whether to run the long version, as `make stress` does."""
    return bool(os.environ.get("LAKELET_STRESS"))


@pytest.fixture
def sample(request, stress):
    """Picks some of a list, always the same for one test. Under stress it gives them all."""
    dice = random.Random(request.node.name)
    return lambda items, count: items if stress else dice.sample(items, min(count, len(items)))
