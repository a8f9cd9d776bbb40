import pytest
from hypothesis import HealthCheck, settings

from github_standin import GitHub
from harness import SANITIZED
from s3_standin import S3

settings.register_profile("seeded", derandomize=True, deadline=None, database=None,
                          max_examples=12 if SANITIZED else 40,
                          suppress_health_check=list(HealthCheck))
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    """Every test starts in a folder of its own."""
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def github():
    with GitHub() as server:
        yield server


@pytest.fixture
def s3():
    with S3() as server:
        yield server
