"""One Spark serves every test here, since it takes long to start."""

import pytest
from shared_table import Table

from local_spark import start_spark


@pytest.fixture(scope="session")
def spark(tmp_path_factory):
    session = start_spark(tmp_path_factory.mktemp("warehouse"))
    yield session
    session.stop()


@pytest.fixture
def table(lakelet, spark):
    return Table(lakelet, spark)
