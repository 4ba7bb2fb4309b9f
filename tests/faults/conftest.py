import os

import pytest


@pytest.fixture
def stress():
    """Whether to run the long version, as `make stress` does."""
    return bool(os.environ.get("LAKELET_STRESS"))
