import pytest

from proofmill.config.loading import load_config
from proofmill.errors import UserError


def scheduler_in(folder, line):
    path = folder / "proofmill.toml"
    path.write_text(f"[cluster]\n{line}\n")
    return load_config(path, {}).nightly.cluster.scheduler


@pytest.mark.parametrize("address", ["tcp://127.0.0.1:8786", "tls://localhost:1", "tcp://[::1]:80"])
def test_an_address_is_read(tmp_path, address):
    assert scheduler_in(tmp_path, f'scheduler = " {address}"') == address


@pytest.mark.parametrize(
    ("line", "mend"),
    [
        ('scheduler = "http://127.0.0.1:8787"', "tcp://HOST:PORT"),
        ('scheduler = "tcp://127.0.0.1"', "tcp://HOST:PORT"),
        ('scheduler = "tcp://127.0.0.1:99999"', "tcp://HOST:PORT"),
        ('sheduler = "tcp://127.0.0.1:8786"', "Did you mean 'scheduler'"),
    ],
)
def test_a_bad_one_is_named_with_its_line(tmp_path, line, mend):
    with pytest.raises(UserError, match=f"line 2: cluster.*{mend}"):
        scheduler_in(tmp_path, line)
