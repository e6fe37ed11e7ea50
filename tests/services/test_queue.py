import pytest

from softsense.errors import Invalid
from softsense.queue import Queue
from softsense.settings import Settings
from tests.harness.processes import Process, free_port, program, run


def test_another_programs_celery_variables_do_not_redirect_jobs(monkeypatch, tmp_path):
    theirs = tmp_path / "theirs.db"
    monkeypatch.setenv("CELERY_BROKER_URL", f"sqlite:///{theirs}")
    queue = Queue(Settings(data_dir=tmp_path, broker_url=None))
    queue.publish("job")
    assert queue.length() == 1
    assert not theirs.exists()


@pytest.mark.parametrize("password", ["hush/1", "hush#1", "hush?1", "hush;1", "[hush]", "12/hush"])
def test_a_password_that_would_be_misread_is_refused_unquoted(password):
    with pytest.raises(Invalid, match="percent-encoded") as refused:
        Queue(Settings(broker_url=f"redis://:{password}@127.0.0.1:1/0"))
    assert "hush" not in str(refused.value)


def test_over_tls_redis_must_show_a_trusted_certificate_for_its_name(tmp_path):
    request = "req -x509 -newkey ed25519 -nodes -keyout key.pem -out cert.pem -subj /CN=redis"
    run(program("openssl"), *request.split(), "-addext", "subjectAltName=IP:127.0.0.1", cwd=tmp_path)
    port, trusting = free_port(), f"?ssl_ca_certs={tmp_path / 'cert.pem'}"
    options = (
        "--bind 127.0.0.1 --port 0 --tls-cert-file cert.pem --tls-key-file key.pem --tls-auth-clients no"
    )
    redis = Process(
        program("redis-server"), *options.split(), "--tls-port", port, cwd=tmp_path, log=tmp_path / "log"
    )
    try:
        redis.wait_for_output("Ready to accept connections")
        places = [f"127.0.0.1:{port}/0{trusting}", f"127.0.0.1:{port}/0", f"localhost:{port}/0{trusting}"]
        lengths = [Queue(Settings(broker_url=f"rediss://{place}")).length() for place in places]
    finally:
        redis.kill()
    assert lengths == [0, None, None]
