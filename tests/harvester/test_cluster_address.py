"""Which addresses are let through. Dask's client is replaced, so nothing connects anywhere."""

import pytest

from harvester.common.workers import on_cluster
from harvester.errors import InputError

pytest.importorskip("distributed", reason="needs the extra 'cluster'")

ELSEWHERE = [
    "tcp://192.0.2.7:8786",
    "node7.invalid:8786",
    "ws://[2001:db8::1]:1",
    "localhost.invalid:1",
]
PRIVATE = ["tls://node7.invalid:8786", "tcp://127.0.0.1:8786", "localhost:8786", "tcp://[::1]:8786"]


class LetThrough(Exception):
    pass


@pytest.fixture(autouse=True)
def no_client(monkeypatch):
    def client(*args, **settings):
        raise LetThrough

    monkeypatch.setattr("harvester.common.cluster.Client", client)


@pytest.mark.parametrize("address", ELSEWHERE)
def test_another_machine_needs_tls_or_the_users_word(address, monkeypatch):
    with pytest.raises(InputError, match="without TLS"), on_cluster(address):
        pass
    monkeypatch.setenv("HARVEST_CLUSTER_WITHOUT_TLS", "1")
    with pytest.raises(LetThrough), on_cluster(address):
        pass


@pytest.mark.parametrize("address", PRIVATE)
def test_tls_and_this_machine_need_nothing_more(address):
    with pytest.raises(LetThrough), on_cluster(address):
        pass
